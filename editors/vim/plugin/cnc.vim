let g:cnc_compiler = get(g:, 'cnc_compiler', 'cncc')

" Vim has no client of its own. This tells vim-lsp, if it is installed, about the server.
augroup cnc_lsp
  autocmd!
  autocmd User lsp_setup
        \ call lsp#register_server({'name': 'cncc', 'cmd': [g:cnc_compiler, 'lsp'], 'allowlist': ['cnc']})
augroup END
