;;; classify.el --- Show how cnc-mode highlights files -*- lexical-binding: t -*-

;;; Commentary:

;; Prints each file with every character replaced by the letter of its kind of highlighting.

;;; Code:

(defconst classify-letters
  '((font-lock-comment-face . ?c) (font-lock-comment-delimiter-face . ?c) (font-lock-string-face . ?q)
    (cnc-keyword . ?k) (cnc-item . ?i) (cnc-step . ?s) (cnc-tag . ?t) (font-lock-keyword-face . ?C)))

(while command-line-args-left
  (find-file (pop command-line-args-left))
  (font-lock-ensure)
  (dolist (position (number-sequence 1 (buffer-size)))
    (write-char (if (eq (char-after position) ?\n)
                    ?\n
                  (alist-get (get-text-property position 'face) classify-letters ?.)))))

;;; classify.el ends here
