if exists('b:did_indent')
  finish
endif
let b:did_indent = 1

setlocal indentexpr=CncIndent() indentkeys=0{,0},0[,0=->,0=<-,!^F,o,O
let b:undo_indent = 'setlocal indentexpr< indentkeys<'

function! s:InText(line, column) abort
  return synIDattr(synID(a:line, a:column, 0), 'name') =~? 'comment\|string\|character'
endfunction

function! s:Enclosing(open, close) abort
  call cursor(v:lnum, 1)
  return searchpairpos(a:open, '', a:close, 'bnW', 's:InText(line("."), col("."))')
endfunction

" The nearest code above, without its comment.
function! s:CodeAbove() abort
  for l:line in range(v:lnum - 1, 1, -1)
    let l:code = substitute(getline(l:line), '\v\s*%(//.*|/\*.*)?$', '', '')
    if !empty(l:code) && synIDattr(synID(l:line, len(l:code), 0), 'name') !~? 'comment'
      return l:code
    endif
  endfor
  return ''
endfunction

function! CncIndent() abort
  let l:text = getline(v:lnum)
  if s:InText(v:lnum, 1) && l:text !~# '^\s*\%(/[/*]\|["'']\)'
    return -1
  endif
  let l:brace = s:Enclosing('{', '}')
  let l:paren = s:Enclosing('(', ')')
  if l:paren[0] > l:brace[0] || (l:paren[0] == l:brace[0] && l:paren[1] > l:brace[1])
    return l:paren[1]
  elseif l:brace[0] > 0
    let l:flush = l:text =~# '^\s*}' || getline(l:brace[0]) =~# '^cpp\>'
    return indent(l:brace[0]) + (l:flush ? 0 : shiftwidth())
  endif

  let l:above = s:CodeAbove()
  if l:text =~# '^\s*\[' && l:above =~# '\[.*,$'
    return stridx(l:above, '[')
  endif
  return l:above =~# '\v^$|[;}]$' && l:text !~# '\v^\s*%(-\>|\{)' ? 0 : shiftwidth()
endfunction
