# shellcheck shell=bash
# nginx as a plain proxy, which guards nothing. One process is both it and the backend.

nginx_open() { need_backend; }

nginx_close() { :; }
