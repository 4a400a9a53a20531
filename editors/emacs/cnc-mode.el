;;; cnc-mode.el --- Major mode for Concurrent Collections graphs -*- lexical-binding: t -*-

;; Version: 0.1.0
;; Package-Requires: ((emacs "28.1"))
;; Keywords: languages

;;; Commentary:

;; Highlights and indents .cnc files, and tells Eglot how to start their language server.

;;; Code:

(require 'seq)

(defgroup cnc nil "Concurrent Collections graphs." :group 'languages)

(defcustom cnc-compiler "cncc" "The program that runs the language server." :type 'string)
(defcustom cnc-indent-offset 2 "Columns for one level of indentation." :type 'integer)

(defface cnc-item '((t :inherit font-lock-variable-name-face)) "Names of item collections.")
(defface cnc-step '((t :inherit font-lock-function-name-face)) "Names of steps.")
(defface cnc-tag '((t :inherit font-lock-constant-face)) "Names of tag collections.")
(defface cnc-keyword '((t :inherit font-lock-keyword-face)) "Keywords outside C++ code.")

(defvar cnc-mode-syntax-table
  (let ((table (make-syntax-table)))
    (modify-syntax-entry ?/ ". 124b" table)
    (modify-syntax-entry ?* ". 23" table)
    (modify-syntax-entry ?\n "> b" table)
    (dolist (operator (string-to-list "+-%<>=&|'"))
      (modify-syntax-entry operator "." table))
    table))

;; Braces in character literals and raw strings do not count.
(defconst cnc--syntax-propertize
  (syntax-propertize-rules
   ("\\('\\)\\(?:[^\\'\n]\\|\\\\.\\)\\('\\)" (1 "\"") (2 "\""))
   ("\\_<\\(R\\)\"\\([^(\n]*\\)(\\(?:.\\|\n\\)*?)\\2\\(\"\\)" (1 "|") (3 "|"))))

(defun cnc--body-start (position)
  "Return where the outermost brace around POSITION opens, or nil."
  (seq-find (lambda (open) (eq (char-after open) ?{))
            (nth 9 (save-excursion (syntax-ppss position)))))

(defun cnc--highlight-as-c++ (start end)
  "Give the text from START to END the faces that `c++-mode' would."
  (let ((source (current-buffer))
        (code (buffer-substring-no-properties start end)))
    (with-current-buffer (get-buffer-create " *cnc-c++*")
      (unless (derived-mode-p 'c++-mode)
        (delay-mode-hooks (c++-mode)))
      (let ((inhibit-modification-hooks nil))
        (erase-buffer)
        (insert code))
      (font-lock-ensure)
      (let ((from (point-min)))
        (while (< from (point-max))
          (let ((to (next-single-property-change from 'face nil (point-max))))
            (put-text-property (+ start from -1) (+ start to -1) 'face (get-text-property from 'face) source)
            (setq from to)))))))

(defun cnc--highlight-bodies (limit)
  "Highlight all C++ code from point to LIMIT."
  (goto-char (or (cnc--body-start (point)) (point)))
  (while (and (< (point) limit) (search-forward "{" limit t))
    (when-let ((start (cnc--body-start (point))))
      (goto-char (or (ignore-errors (scan-sexps start 1)) (point-max)))
      (cnc--highlight-as-c++ start (point)))))

(rx-define cnc--name (seq symbol-start (any "A-Za-z_") (* (any "A-Za-z_0-9")) symbol-end))
(rx-define cnc--gap (* blank))

(defconst cnc--font-lock-keywords
  `((,(rx "[" cnc--gap
          (?? (or (seq cnc--name cnc--gap "@") (group (+? (or (not (any "[]@:\n")) "::")))))
          cnc--gap (group cnc--name) cnc--gap (or "]" (seq ":" (not ":"))))
     (1 'font-lock-type-face nil t) (2 'cnc-item))
    (,(rx (or bol (any " \t:,;}") "tile" "place" "coarse")
          "(" cnc--gap (group cnc--name (* "." cnc--name)) cnc--gap (any ":)"))
     1 'cnc-step)
    (,(rx (or bol (any ";}")) cnc--gap "<" cnc--gap (group cnc--name) cnc--gap (any ":>")) 1 'cnc-tag)
    (,(regexp-opt '("param" "const" "require" "cpp" "env" "where" "if" "else" "and" "or" "not") 'symbols)
     0 'cnc-keyword)
    ;; The rest are keywords only in their places, and names elsewhere.
    (,(rx symbol-start
          (or (seq (group-n 1 "link") cnc--gap "\"")
              (seq (group-n 1 (or "coarse" "min" "max")) cnc--gap "(")
              (seq (group-n 1 "from") cnc--gap "[")
              (seq (group-n 1 "use") cnc--gap "(")
              (seq (group-n 1 (or "let" "type")) (+ blank) (any "A-Za-z_:") (* (not (any ";=\n"))) "=")
              (seq (group-n 1 "stop") (+ blank) cnc--name (* space) (or "where" "<-"))
              (seq (group-n 1 "use") (+ blank) cnc--name cnc--gap "=")
              (seq (group-n 1 "reduce") cnc--gap (any "+*"))
              (seq (group-n 1 (or (seq "reduce" (+ blank) (or "min" "max")) (seq "on" (+ blank) (or "cpu" "gpu"))))
                   symbol-end)))
     1 'cnc-keyword)
    (,(rx symbol-start (group "reduce") (+ blank) (any "A-Za-z_:") (*? (not (any ";{\n"))) blank (group "from") symbol-end)
     (1 'cnc-keyword) (2 'cnc-keyword))
    (,(rx (any "A-Za-z_0-9)") (+ blank) (group (or "wrap" "clamp" "mirror" "by")) (+ blank) (any "A-Za-z_0-9(" "-"))
     1 'cnc-keyword)
    (,(rx symbol-start (group (or "tile" "place")) cnc--gap "(")
     (1 'cnc-keyword)
     (,(regexp-opt '("along" "size" "by" "block" "cyclic") 'symbols)
      (save-excursion (search-forward ";" nil t)) nil (0 'cnc-keyword)))
    (cnc--highlight-bodies)))

(defun cnc--indentation ()
  "Return the column for the line whose text starts at point."
  (let ((open (nth 1 (syntax-ppss)))
        (closes (looking-at-p "}"))
        (lists (looking-at-p "\\["))
        (continues (looking-at-p "->\\|{")))
    (if open (goto-char open) (forward-comment (- (point))))
    (cond ((and open (looking-at-p "{"))
           (+ (current-indentation)
              (if (or closes (looking-back "^cpp *" (line-beginning-position))) 0 cnc-indent-offset)))
          (open (1+ (current-column)))
          ((and lists (eq (char-before) ?,))
           (or (string-search "[" (thing-at-point 'line)) cnc-indent-offset))
          ((and (memq (char-before) '(nil ?\; ?})) (not continues)) 0)
          (t cnc-indent-offset))))

(defun cnc-indent-line ()
  "Indent the current line of a graph."
  (let ((column (save-excursion
                  (back-to-indentation)
                  (if (nth 8 (syntax-ppss)) (current-column) (cnc--indentation)))))
    (if (> (current-column) (current-indentation))
        (save-excursion (indent-line-to column))
      (indent-line-to column))))

;;;###autoload
(define-derived-mode cnc-mode prog-mode "CnC"
  "Major mode for Concurrent Collections graphs."
  (setq-local comment-start "// "
              comment-start-skip "\\(?://+\\|/\\*+\\) *"
              font-lock-defaults '(cnc--font-lock-keywords)
              syntax-propertize-function cnc--syntax-propertize
              parse-sexp-ignore-comments t
              indent-line-function #'cnc-indent-line
              indent-tabs-mode nil))

;;;###autoload
(add-to-list 'auto-mode-alist '("\\.cnc\\'" . cnc-mode))

(defvar eglot-server-programs)
(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs (cons 'cnc-mode (lambda (&rest _) (list cnc-compiler "lsp")))))

(provide 'cnc-mode)
;;; cnc-mode.el ends here
