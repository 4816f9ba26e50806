"""Network cameras on loopback."""

import re
import ssl
import struct
import threading
import time
from contextlib import contextmanager, suppress
from fractions import Fraction
from http.client import parse_headers
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from socketserver import StreamRequestHandler, TCPServer

import av
import cv2

from tests.live.scripted import felt


@contextmanager
def mjpeg_camera(port=0, certificate=None, status=200, heard=None, pages=None):
    """Of the kind that phone apps provide. Yields its port. Leaving the block drops every connection.

    Each request's headers are added to `heard`. `pages` has other answers, by path: status, headers and body.
    """
    jpeg = cv2.imencode(".jpg", felt())[1].tobytes()
    part = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (len(jpeg), jpeg)
    stop = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if heard is not None:
                heard.append(self.headers)
            if pages and self.path in pages:
                code, headers, body = pages[self.path]
                self.send_response(code)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)
                return
            self.send_response(status)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(OSError):
                while not stop.is_set():
                    self.wfile.write(part)
                    time.sleep(1 / 30)

        def log_message(self, *_):
            pass

    with _serving(ThreadingHTTPServer(("127.0.0.1", port), Handler), certificate) as port:
        try:
            yield port
        finally:
            stop.set()


@contextmanager
def _serving(server, certificate=None):
    with server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


@contextmanager
def udp_only_camera():
    """Yields its port, and the transports that it is asked for. It hangs up once it is asked for UDP."""
    description = "v=0\r\nc=IN IP4 127.0.0.1\r\nm=video 0 RTP/AVP 26\r\na=control:track\r\n"
    transports = []

    class Handler(StreamRequestHandler):
        def handle(self):
            while request := self.rfile.readline():
                headers = parse_headers(self.rfile)
                status, body = "200 OK", description if request.startswith(b"DESCRIBE") else ""
                if request.startswith(b"SETUP"):
                    transports.append(headers["Transport"].partition(";")[0])
                    if "TCP" not in transports[-1]:
                        return
                    status = "461 Unsupported Transport"
                head = f"RTSP/1.0 {status}\r\nCSeq: {headers['CSeq']}\r\nContent-Length: {len(body)}"
                self.wfile.write(f"{head}\r\n\r\n{body}".encode())

    with _serving(TCPServer(("127.0.0.1", 0), Handler)) as port:
        yield port, transports


@contextmanager
def rtsp_camera(stamps, certificate=None, title=b"Table", drifts=(0.6, -0.3)):
    """Offers sound too, and sends a picture for each of `stamps`, in seconds. Yields its port.

    Every ten frames it reports a wall clock that is off by one of `drifts`.
    """
    description = (
        b"v=0\r\ns=%s\r\nc=IN IP4 127.0.0.1\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n"
        b"a=control:video\r\nm=audio 0 RTP/AVP 0\r\na=control:sound\r\n" % title
    )
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = 64, 64, "yuv420p", Fraction(1, 30)
    encoder.options = {"preset": "ultrafast", "tune": "zerolatency", "threads": "1"}
    picture = av.VideoFrame.from_ndarray(felt()[:64, :64].copy(), format="bgr24")
    coded = [bytes(encoder.encode(picture.reformat(format="yuv420p"))[0]) for _ in stamps]

    class Handler(StreamRequestHandler):
        def handle(self):
            with suppress(OSError):
                while request := self.rfile.readline():
                    headers = parse_headers(self.rfile)
                    body = description if request.startswith(b"DESCRIBE") else b""
                    head = (
                        f"RTSP/1.0 200 OK\r\nCSeq: {headers['CSeq']}\r\nContent-Length: {len(body)}\r\n"
                        f"Session: 1\r\nTransport: {headers.get('Transport', 'RTP/AVP/TCP')}\r\n\r\n"
                    )
                    self.wfile.write(head.encode() + body)
                    if request.startswith(b"PLAY"):
                        self.play()

        def play(self):
            sequence = count()
            for number, (stamp, data) in enumerate(zip(stamps, coded, strict=True)):
                ticks = round((1 + stamp) * 90_000)
                if number % 10 == 0:
                    wall = round((3e9 + stamp + drifts[number // 10 % len(drifts)]) * 2**32)
                    self.send(1, struct.pack(">BBHIQIII", 0x80, 200, 6, 1, wall, ticks, 0, 0))
                units = re.split(b"\0?\0\0\1", data)[1:]
                for unit in units:
                    kind = 96 | 0x80 * (unit is units[-1])
                    self.send(0, struct.pack(">BBHII", 0x80, kind, next(sequence), ticks, 1) + unit)

        def send(self, channel, packet):
            self.wfile.write(struct.pack(">cBH", b"$", channel, len(packet)) + packet)

    with _serving(TCPServer(("127.0.0.1", 0), Handler), certificate) as port:
        yield port
