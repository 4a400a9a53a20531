#!/usr/bin/env bash
# Starts the server with the options that the protocol recommends to editors. The argument is cncc.
set -euo pipefail
for message in '{"id":1,"method":"initialize"}' '{"id":2,"method":"shutdown"}' '{"method":"exit"}'; do
  printf 'Content-Length: %d\r\n\r\n%s' ${#message} "$message"
done | "$1" lsp --stdio --clientProcessId=$$ | grep -c capabilities
