#include "knowledge/stock_words.hpp"

#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr std::string_view kStockWords =
    " add alloc append array base begin bit bitmap buf buffer cache callback check checksum cleanup clear "
    "close cmp compare compress config connect context convert copy count crc create ctx data debug decode "
    "decompress decrypt deinit del delete destroy dict die digest do dump encode encrypt end entry err error "
    "event exit fatal file find finish flush format free get handle hash heap hex id info init initialize "
    "insert is item json key len length lex list load lock log logger lookup main make map match md mem "
    "memory message msg name new next node open option options pack parse parser path plugin pool pop print "
    "process push put queue read recv register release remove reset run save search send set setup sha "
    "shutdown size socket sort stack start state status stop str stream string table test thread time timer "
    "to token trace tree trim type uncompress unlock unpack update usage utf util utils value vec vector "
    "verbose version warn warning write xcalloc xfree xmalloc xrealloc xstrdup yy yyerror yylex yyparse "
    "yywrap ";

// Parted at underscores, digits and capitals.
Strings words_of(std::string_view name) {
  std::string spaced;
  for (size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && is_upper(name[i]) && is_lower(name[i - 1])) spaced += '_';
    spaced += name[i];
  }
  Strings words;
  for (const std::string_view word : tokens(spaced, "_0123456789")) words.push_back(lowercase(word));
  return words;
}

bool is_stock_word(const std::string& word) { return contains(kStockWords, ' ' + word + ' '); }

}  // namespace

bool has_only_stock_words(std::string_view name) {
  return std::ranges::all_of(words_of(name), is_stock_word);
}

bool starts_with_stock_word(std::string_view name) {
  const Strings words = words_of(name);
  return words.empty() || is_stock_word(words[0]);
}

}  // namespace ldwhy
