// Aligns two FASTA files end to end (Needleman-Wunsch), and says how alike they are. It reads the files as they
// are: headers, `;` comments and line ends take no part, and case is ignored. The records of one file are joined.
// It refuses a compressed file.
//   cncc run examples/fasta.cnc --in a=examples/first.fasta --in b=examples/second.fasta
param N, M;
param int match = 1, mismatch = -1, gap = -2;

cpp {
// What is known after one more byte of a file. `letter` is 0 unless the byte belongs to the sequence.
struct Reading { bool in_header; char letter; };

constexpr Reading read_byte(Reading before, std::uint8_t byte) {
  const bool in_header = byte == '>' || byte == ';' || (before.in_header && byte != '\n' && byte != '\r');
  const bool is_binary = byte < ' ' && (byte < '\t' || byte > '\r');
  if (!in_header && (is_binary || byte == '@')) {
    throw std::invalid_argument("this is not FASTA text; is it compressed, or FASTQ?");
  }
  const char upper = static_cast<char>(byte & ~0x20);
  return {in_header, !in_header && 'A' <= upper && upper <= 'Z' ? upper : '\0'};
}

struct Alignment { int score, identical, columns; };

constexpr Alignment impossible{std::numeric_limits<int>::min() / 2, 0, 0};

constexpr Alignment extended(Alignment before, int gain, bool same = false) {
  return {before.score + gain, before.identical + same, before.columns + 1};
}

constexpr Alignment better(Alignment p, Alignment q) { return q.score > p.score ? q : p; }
}

[uint8_t a : i];
[uint8_t b : j];
[Reading in_a : i];
[Reading in_b : j];
[Alignment best : i, j];  // Of the first i bytes of a with the first j of b.
[int score];
[int columns];
[double identity];

env -> [a : 1..N], [b : 1..M];
env <- [score], [columns], [identity];

(read_a : i) where 1 <= i <= N
  <- [a : i], [before @ in_a : i-1] else { Reading{} } -> [now @ in_a : i]
  { now = read_byte(before, a); }

(read_b : j) where 1 <= j <= M
  <- [b : j], [before @ in_b : j-1] else { Reading{} } -> [now @ in_b : j]
  { now = read_byte(before, b); }

(align : i, j) where 0 <= i <= N, 0 <= j <= M
  <- [x @ in_a : i] else { Reading{} }, [y @ in_b : j] else { Reading{} },
     [up @ best : i-1, j] else { impossible }, [left @ best : i, j-1] else { impossible },
     [diagonal @ best : i-1, j-1] else { impossible }
  -> [best : i, j]
  {
    if (i > 0 && !x.letter) {
      best = up;
    } else if (j > 0 && !y.letter) {
      best = left;
    } else if (i > 0 || j > 0) {
      const bool same = x.letter == y.letter;
      best = better(extended(diagonal, same ? match : mismatch, same), extended(better(up, left), gap));
    }
  }

(report) <- [whole @ best : N, M] -> [score], [columns], [identity]
  {
    score = whole.score;
    columns = whole.columns;
    identity = columns == 0 ? 1 : static_cast<double>(whole.identical) / columns;
  }
