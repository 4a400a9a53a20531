// The tokens of a .cnc file. Three rules need context, and compiler/syntax/lexer.cpp finishes them.
lexer grammar CnCLexer;

// Reserved words. The first five start statements.
PARAM   : 'param';
CONST   : 'const';
REQUIRE : 'require';
CPP     : 'cpp';
ENV     : 'env';
WHERE   : 'where';
IF      : 'if';
ELSE    : 'else';
AND     : 'and' | '&&';
OR      : 'or' | '||';
NOT     : 'not' | '!';

// Words that also work as names. They stand together, just before NAME.
LINK   : 'link';
REDUCE : 'reduce';
MIN    : 'min';
MAX    : 'max';
COARSE : 'coarse';
ON     : 'on';
CPU    : 'cpu';
GPU    : 'gpu';
FROM   : 'from';
USE    : 'use';
TILE   : 'tile';
ALONG  : 'along';
SIZE   : 'size';
PLACE  : 'place';
BY     : 'by';
BLOCK  : 'block';
CYCLIC : 'cyclic';
STOP   : 'stop';
LET    : 'let';
TYPE   : 'type';
WRAP   : 'wrap';
CLAMP  : 'clamp';
MIRROR : 'mirror';
NAME   : [a-zA-Z_] [a-zA-Z_0-9]*;

fragment DIGIT_LIKE : [a-zA-Z_0-9'] | [eEpP] [+\-];

NUMBER     : '.'? [0-9] ('.'? DIGIT_LIKE)* '.'? '.'?;      // Cut short at '..'.
CODE       : '{';                                          // Extended to the matching brace.
LEFT_ARROW : '<-';                                         // Cut to '<' unless '[' follows.
STRING     : '"' ~["\n]* '"';

RIGHT_ARROW   : '->';
UNTIL         : '..<';
THROUGH       : '..';
DOUBLE_COLON  : '::';
LESS_EQUAL    : '<=';
GREATER_EQUAL : '>=';
EQUAL         : '==';
NOT_EQUAL     : '!=';
LESS          : '<';
GREATER       : '>';
PLUS          : '+';
MINUS         : '-';
STAR          : '*';
SLASH         : '/';
PERCENT       : '%';
ASSIGN        : '=';
AT            : '@';
DOT           : '.';
COLON         : ':';
COMMA         : ',';
SEMICOLON     : ';';
OPEN_PAREN    : '(';
CLOSE_PAREN   : ')';
OPEN_BRACKET  : '[';
CLOSE_BRACKET : ']';

SPACE         : [ \t\n\f]+ -> skip;
LINE_COMMENT  : '//' ~[\n]* -> skip;
BLOCK_COMMENT : '/*' .*? '*/' -> skip;

// No parser rule takes these, so each becomes a syntax error with its own message.
UNCLOSED_CODE    : '\u0000';  // Set by lexer.cpp.
UNCLOSED_COMMENT : '/*' (~[*] | '*'+ ~[*/])* '*'* EOF;
STRAY            : .;
