" vint: -ProhibitAutocmdWithNoGroup
autocmd BufNewFile,BufRead *.cnc setlocal filetype=cnc
