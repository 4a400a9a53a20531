if exists('b:current_syntax')
  finish
endif

let b:filetype_in_cpp_family = 1
syntax include @cncCpp syntax/cpp.vim
syntax region cncCode matchgroup=cncBrace start=/{/ end=/}/ contains=@cncCpp,cncCode

syntax keyword cncKeyword param const require cpp env where if else and or not
syntax keyword cncBoolean true false
syntax match cncNumber /\v<\d%([eEpP][+-]|[0-9A-Za-z_']|\.\.@!)*/
syntax match cncArrow /\v\<-\ze\s*\[|-\>|::/
syntax region cncString start=/"/ end=/"/ oneline

" These are keywords only in their places, and names elsewhere.
syntax match cncKeyword /\v<%(link\ze\s*"|%(coarse|min|max)\ze\s*\(|from\ze\s*\[|use\ze\s+\h\w*\s*\=)/
syntax match cncKeyword /\v<%(use\ze\s*\(|from\ze\s*\{|%(let|type)\ze\s+[A-Za-z_:][^;=]*\=|stop\ze\s+\h\w*\_s*%(where|\<-))/
syntax match cncKeyword /\v<reduce\ze\s+[A-Za-z_:][^;{]*<from>|%(<reduce\s[^;{]*\S\s+)@80<=<from>/
syntax match cncKeyword /\v%([0-9A-Za-z_)]\s+)@8<=<%(wrap|clamp|mirror|by)>\ze\s+[-(0-9A-Za-z_]/
syntax match cncKeyword /\v<%(reduce%(\s+m%(in|ax)>|\ze\s*[+*])|on\s+[cg]pu>)/
syntax region cncTuning matchgroup=cncKeyword start=/\v<%(tile|place)\ze\s*\(/ matchgroup=NONE end=/;/
      \ contains=cncTuningWord,cncTunedStep,@cncExpression
syntax match cncTuningWord contained /\v<%(along|size|by|block|cyclic)>/
syntax match cncTunedStep contained /\v%(%(tile|place)\s*\(\s*)@<=\h[0-9A-Za-z_.]*/

syntax region cncReference matchgroup=cncBracket start=/\[/ end=/\v\]|;@=/ contains=cncType,cncItem,@cncExpression
syntax match cncType contained /\v\[@1<=\s*\h%([^][@:]|::){-}\ze\s*<\h\w*\s*%(::@!|\])/
syntax match cncItem contained /\v%(\[%([^][:]|::)*)@<=<\h\w*\ze\s*%(::@!|\])/
syntax match cncStep /\v%(\(\s*)@<=\h[0-9A-Za-z_.]*\ze\s*[:)]/
syntax match cncTag /\v%(%(^|[;}])\s*\<\s*)@<=\h\w*\ze\s*[:>]/

syntax match cncComment +//.*+ contains=@Spell
syntax region cncComment start=+/\*+ end=+\*/+ contains=@Spell
syntax cluster cncExpression contains=cncKeyword,cncNumber,cncComment
syntax sync fromstart

highlight default link cncKeyword Keyword
highlight default link cncTuningWord cncKeyword
highlight default link cncBoolean Boolean
highlight default link cncNumber Number
highlight default link cncArrow Operator
highlight default link cncString String
highlight default link cncType Type
highlight default link cncItem Identifier
highlight default link cncStep PreProc
highlight default link cncTunedStep cncStep
highlight default link cncTag Special
highlight default link cncComment Comment

let b:current_syntax = 'cnc'
