#pragma once

#include <string>
#include <string_view>

// What tells the words of a title, header or total from a card key.
namespace orderonce::shop::key_words {

// In lower case, without spaces or punctuation.
std::string plain_name(std::string_view cell);

// A usual name for a column of whole keys, such as key or 卡密.
bool names_key(std::string_view cell);
// The same, or a name for what may be only a part of a key, such as serial or 密码.
bool names_key_or_part(std::string_view cell);
bool names_total(std::string_view cell);
// Whether a name for keys occurs anywhere in it.
bool speaks_of_keys(std::string_view cell);

bool has_digit(std::string_view text);
bool is_ascii(std::string_view text);
// Whether it has a space, a tab, a closing colon or another script, which most keys lack.
bool is_wordy(std::string_view cell);
// Whether it has another script, or between its spaces a word of three letters or more.
bool has_word(std::string_view cell);
// Wordy, and with nothing in it that looks like a code; or the line sep=; that is written for Excel.
bool is_prose(std::string_view cell);

}  // namespace orderonce::shop::key_words
