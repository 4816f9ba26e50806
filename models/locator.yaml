# A tiny YOLO pose model: one class, the corner index, with keypoints on its rank and its suit.
nc: 1
kpt_shape: [2, 2]
reg_max: 1

backbone:
  - [-1, 1, Conv, [16, 3, 2]]
  - [-1, 1, Conv, [16, 3, 2]]
  - [-1, 1, Conv, [16, 3, 1]]
  - [-1, 1, Conv, [32, 3, 2]]
  - [-1, 1, Bottleneck, [32, True, 1, [3, 3], 1.0]] # stride 8
  - [-1, 1, Conv, [64, 3, 2]]
  - [-1, 1, Bottleneck, [64, True, 1, [3, 3], 1.0]] # stride 16

head:
  - [-1, 1, nn.Upsample, [None, 2, nearest]]
  - [[-1, 4], 1, Concat, [1]]
  - [-1, 1, Conv, [48, 1, 1]]
  - [-1, 1, Conv, [48, 3, 1]]
  - [[-1], 1, Pose, [nc, kpt_shape]]

activation: torch.nn.ReLU()
