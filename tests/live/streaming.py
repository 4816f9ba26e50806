"""Network cameras on loopback."""

import ssl
import threading
import time
from contextlib import contextmanager, suppress
from http.client import parse_headers
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, TCPServer

import cv2

from tests.live.scripted import felt


@contextmanager
def mjpeg_camera(port=0, certificate=None, status=200):
    """Of the kind that phone apps provide. Yields its port. Leaving the block drops every connection."""
    jpeg = cv2.imencode(".jpg", felt())[1].tobytes()
    part = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (len(jpeg), jpeg)
    stop = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(OSError):
                while not stop.is_set():
                    self.wfile.write(part)
                    time.sleep(1 / 30)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            stop.set()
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

    with TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_address[1], transports
        finally:
            server.shutdown()
