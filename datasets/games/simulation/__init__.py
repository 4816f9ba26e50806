"""What the simulator of sightings is built from: exact geometry, and faults measured against it."""
