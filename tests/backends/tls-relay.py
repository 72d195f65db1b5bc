"""Offer a PostgreSQL socket over TLS on 127.0.0.1, as a proxy would, and print the port.

Usage: tls-relay.py CERTIFICATE KEY SOCKET. It runs until its standard input ends.

Each long answer ends with a record of the largest size, which is more than libpq reads at once.
A server before version 17 never sends such a record itself.
"""

import select
import socket
import ssl
import sys
import threading

LARGEST_RECORD = 16384
SSL_REQUEST_SIZE = 8
READY_FOR_QUERY = b"Z\0\0\0\5"


def send_answer(client, answer):
    first = len(answer) % LARGEST_RECORD
    client.sendall(answer[:first])
    client.sendall(answer[first:])


def relay(client, server):
    answer = bytearray()
    while True:
        for source in select.select([client, server], [], [])[0]:
            data = source.recv(LARGEST_RECORD)
            if not data:
                return
            if source is client:
                server.sendall(data)
                continue
            answer += data
            if answer[:-1].endswith(READY_FOR_QUERY):
                send_answer(client, answer)
                answer.clear()


def serve(plain, tls, path):
    with plain, socket.socket(socket.AF_UNIX) as server:
        if plain.recv(SSL_REQUEST_SIZE, socket.MSG_WAITALL):
            plain.sendall(b"S")
            server.connect(path)
            with tls.wrap_socket(plain, server_side=True) as client:
                relay(client, server)


def main(certificate, key, path):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        threading.Thread(target=serve, args=(listener.accept()[0], tls, path), daemon=True).start()


if __name__ == "__main__":
    main(*sys.argv[1:])
