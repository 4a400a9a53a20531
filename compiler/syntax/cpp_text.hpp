// As much of C++'s lexical rules as the compiler needs to look into bodies, values and types.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace cncc::syntax {

// Each token is a word, a number, a whole string or character literal, or one other character. Comments are dropped.
std::vector<std::string_view> cpp_tokens(std::string_view code);

// The tokens that may be variables: those that follow no `.`, `->` or `::`.
std::vector<std::string_view> unqualified_tokens(std::string_view code);

// The first token at or after `offset`, which moves past it. Empty at the end of the text.
std::string_view next_cpp_token(std::string_view text, std::size_t& offset);

// The offset just past the brace that closes the one at `open`.
std::optional<std::size_t> end_of_braces(std::string_view text, std::size_t open);

// Whether `{ code }` is an initialiser list, and not one expression.
bool is_initialiser_list(std::string_view code);

bool is_cpp_keyword(std::string_view word);
bool is_byte_type(std::string_view type);   // An integer of one byte, by one of its usual names.
bool is_cpp_number(std::string_view text);  // Without a sign.

// The value of a C++ integer literal, if it is one and fits.
std::optional<std::int64_t> integer_value(std::string_view text);

}  // namespace cncc::syntax
