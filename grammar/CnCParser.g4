// The syntax of a .cnc file. Only brackets make a rule recurse, so limiting their depth limits the parser's stack.
parser grammar CnCParser;
options { tokenVocab = CnCLexer; }

file : statement* EOF;

statement
  : parameters | constant | requirement | preamble | link | item | tags | prescription | step | inputs | outputs
  | coarse | use | tile | place | let | alias | stop
  ;

parameters   : 'param' declarator ('=' literal)? (',' parameter)* ';';
parameter    : name ('=' literal)?;
constant     : 'const' name '=' expression ';';
let          : 'let' declarator '=' (expression | CODE) ';';
alias        : 'type' name '=' declarator ';';
requirement  : 'require' (expressions | CODE STRING) ';';
preamble     : 'cpp' CODE;
link         : 'link' STRING (',' STRING)* ';';
item         : '[' declarator (':' index (',' index)*)? ']' ('reduce' reduction)? ';';
tags         : '<' name (':' names)? '>' where? ';';
prescription : '<' name '>' '::' '(' name ')' (',' '(' name ')')* ';';
step         : head where? ('<-' read (',' read)*)? '->' write (',' write)* CODE;
inputs       : 'env' '->' bound (',' bound)* ';';
outputs      : 'env' '<-' block (',' block)* ';';
stop         : 'stop' name where? '<-' read (',' read)* CODE;
use          : 'use' (name | head) '=' STRING '(' (port (',' port)*)? ')' where? ';';
tile         : 'tile' '(' stepName ')' ('along' axes = expressions)? ('size' sizes = expressions)? ';';
place        : 'place' '(' stepName ')' 'by' distribution (',' distribution)* ';';
coarse
  : 'coarse' '(' stepName ':' span (',' span)* ')' ('on' ('cpu' | 'gpu'))? where?
    ('<-' block (',' block)*)? '->' update (',' update)* CODE
  ;

head         : '(' name (':' names)? ')';
where        : 'where' expressions;
reference    : '[' name (':' key (',' key)*)? ']';
bound        : '[' name ('@' name)? (':' key (',' key)*)? ']';
key          : expression (('..' | '..<') expression ('by' expression)?)?;
index        : name (border = ('wrap' | 'clamp' | 'mirror') expression ('..' | '..<') expression)?;
reduction    : function 'from' value | '+' | '*' | 'min' | 'max';
function     : '::'? name templateArguments? ('::' name templateArguments?)*;
read         : bound fallback*;
fallback     : ('if' expression)? 'else' (reference | value);
write        : bound ('if' expression)?;
block        : bound ('else' value)?;
update       : bound ('from' reference ('else' value)?)?;
value        : literal | CODE;
literal      : ('+' | '-')? (NUMBER | name);
span         : name '..<' name;
port         : name '=' (expression | reference);
distribution : '*' | 'block' | 'cyclic' ('(' expression ')')?;
stepName     : name ('.' name)*;

// A C++ type, if any, and then a name.
declarator        : (name | 'const' | '::') typePart*;
typePart          : name | 'const' | '::' | '*' | templateArguments;
templateArguments : '<' (typePart | NUMBER | ',' | '+' | '-' | '/' | '%' | '(' | ')' | '[' | ']')* '>';

// Numbers and conditions share one syntax; the semantic analysis tells them apart.
expressions : expression (',' expression)*;
expression  : conjunction (OR conjunction)*;
conjunction : negation (AND negation)*;
negation    : NOT* comparison;
comparison  : sum (operators += ('==' | '!=' | '<' | '<=' | '>' | '>=') sum)*;
sum         : product (operators += ('+' | '-') product)*;
product     : factor (operators += ('*' | '/' | '%') factor)*;
factor      : (signs += ('+' | '-'))* primary;
primary     : NUMBER | ('min' | 'max') '(' expressions ')' | name | '(' expression ')';

names : name (',' name)*;
name
  : NAME | 'link' | 'reduce' | 'min' | 'max' | 'coarse' | 'on' | 'cpu' | 'gpu' | 'from' | 'use' | 'tile' | 'along'
  | 'size' | 'place' | 'by' | 'block' | 'cyclic' | 'stop' | 'let' | 'type' | 'wrap' | 'clamp' | 'mirror'
  ;
