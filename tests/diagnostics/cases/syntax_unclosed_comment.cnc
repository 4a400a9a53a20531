env <- [x] else 0;
/* the item:
[int x];
//| syntax_unclosed_comment.cnc:2:1: error: this comment is never closed [syntax]
//|     2 | /* the item:
//|       | ^~~~~~~~~~~~
