if exists('b:did_ftplugin')
  finish
endif
let b:did_ftplugin = 1

setlocal comments=s1:/*,mb:*,ex:*/,:// commentstring=//\ %s
setlocal expandtab shiftwidth=2 formatoptions-=t formatoptions+=croql
let b:undo_ftplugin = 'setlocal comments< commentstring< expandtab< shiftwidth< formatoptions<'

if has('nvim') && executable(g:cnc_compiler)
  lua require('cnc').attach()
  setlocal omnifunc=v:lua.vim.lsp.omnifunc tagfunc=v:lua.vim.lsp.tagfunc
  let b:undo_ftplugin .= ' omnifunc< tagfunc<'
endif
