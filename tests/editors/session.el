;;; session.el --- Print the text that the server faults in the visited graph  -*- lexical-binding: t -*-

(require 'eglot)

(setq cnc-compiler (getenv "CNCC"))
(apply #'eglot (eglot--guess-contact))
(with-timeout (30 (error "No diagnostics"))
  (while (not (flymake-diagnostics))
    (flymake-start)
    (accept-process-output nil 0.05)))
(let ((fault (car (flymake-diagnostics))))
  (princ (buffer-substring-no-properties (flymake-diagnostic-beg fault) (flymake-diagnostic-end fault))))
