" Writes each file to $RESULT with every character replaced by the letter of its kind of highlighting.
let s:kinds = [['c', 'Comment'], ['q', 'String\|Character'], ['k', '^cncKeyword$\|^cncTuningWord$'], ['i', '^cncItem$'],
      \ ['s', '^cnc.*Step$'], ['t', '^cncTag$'], ['C', '^c\(pp\)\?\(Statement\|Repeat\|Conditional\|Exceptions\)$']]

function! s:Letter(line, column) abort
  let l:group = synIDattr(synID(a:line, a:column, 1), 'name')
  return get(filter(copy(s:kinds), {_, kind -> l:group =~# kind[1]}), 0, ['.'])[0]
endfunction

let s:lines = []
for s:path in argv()
  execute 'edit' fnameescape(s:path)
  for s:line in range(1, line('$'))
    call add(s:lines, join(map(range(1, len(getline(s:line))), {_, column -> s:Letter(s:line, column)}), ''))
  endfor
endfor
call writefile(s:lines, $RESULT)
