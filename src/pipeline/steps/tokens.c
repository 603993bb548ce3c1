#include "pipeline/steps/tokens.h"

#include "base/random.h"
#include "base/text.h"
#include "base/unicode.h"

#include <stdlib.h>
#include <utf8proc.h>

enum { MOST_NAME_WORDS = 8 };

typedef enum { CHARACTER_GAP, CHARACTER_LETTER, CHARACTER_MARK, CHARACTER_WORD } CharacterKind;

Tokens tokens_start(const char *text)
{
    char *folded = text_is_ascii(text) ? nullptr : unicode_fold(text);
    return (Tokens){.text = folded ? folded : text, .at = folded ? folded : text, .folded = folded};
}

void tokens_free(Tokens *tokens)
{
    free(tokens->folded);
}

/* Thai to Myanmar, Khmer, kana and Han. */
static bool is_unspaced(int32_t code)
{
    return (code >= 0xE00 && code <= 0x109F) || (code >= 0x1780 && code <= 0x17FF) ||
           (code >= 0x3040 && code <= 0x30FF) || (code >= 0x3400 && code <= 0x9FFF) ||
           (code >= 0xF900 && code <= 0xFAFF) || (code >= 0x20000 && code <= 0x3FFFF);
}

static CharacterKind read_wide(const char **at, int32_t *code)
{
    const utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)*at, -1, code);
    *at += MAX(length, 1);
    const utf8proc_category_t category = length > 0 ? utf8proc_category(*code) : 0;
    if ((category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME) ||
        *code == U'\u2019') {
        return CHARACTER_MARK;
    }
    if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO) {
        return is_unspaced(*code) ? CHARACTER_WORD : CHARACTER_LETTER;
    }
    return category == UTF8PROC_CATEGORY_SO ? CHARACTER_WORD : CHARACTER_GAP;
}

/* A mark goes on with a word, but starts none. */
ALWAYS_INLINE CharacterKind read_character(const char **at, int32_t *code)
{
    const unsigned byte = (unsigned char)**at;
    if (byte >= 0x80) {
        return read_wide(at, code);
    }
    ++*at;
    *code = (int32_t)(byte | 0x20);
    if ((byte | 0x20) - 'a' < 26 || byte - '0' < 10) {
        return CHARACTER_LETTER;
    }
    return byte == '\'' ? CHARACTER_MARK : CHARACTER_GAP;
}

/* FNV-1a over its characters, less any apostrophes. */
static bool read_word(Tokens *tokens, Token *word)
{
    const char *at = tokens->at;
    CharacterKind first = CHARACTER_GAP;
    int32_t code = 0;
    while (*at && first != CHARACTER_LETTER && first != CHARACTER_WORD) {
        word->start = at;
        first = read_character(&at, &code);
    }
    uint64_t hash = (uint64_t)code;
    word->end = at;
    while (*at) {
        const CharacterKind kind = read_character(&at, &code);
        if (kind != CHARACTER_MARK && (kind != CHARACTER_LETTER || first == CHARACTER_WORD)) {
            break;
        }
        hash = code == '\'' || code == U'\u2019'
                   ? hash
                   : (hash * UINT64_C(0x100000001b3)) ^ (uint64_t)code;
        word->end = at;
    }
    tokens->at = word->end;
    word->hash = rng_next(&(Rng){hash});
    return first == CHARACTER_LETTER || first == CHARACTER_WORD;
}

static uint64_t join(uint64_t first, uint64_t second)
{
    return rng_next(&(Rng){3 * first + second});
}

bool tokens_next(Tokens *tokens, Token *token)
{
    if (tokens->pair.start) {
        *token = tokens->pair;
        tokens->pair.start = nullptr;
        return true;
    }
    if (read_word(tokens, token)) {
        if (tokens->words++ > 0) {
            tokens->pair =
                (Token){join(tokens->word.hash, token->hash), tokens->word.start, token->end};
        }
        tokens->word = *token;
        tokens->whole = tokens->words <= MOST_NAME_WORDS ? join(tokens->whole, token->hash) : 0;
        return true;
    }
    *token = (Token){tokens->whole, tokens->text, tokens->word.end};
    const bool is_name = tokens->words > 2 && tokens->words <= MOST_NAME_WORDS;
    tokens->words = 0;
    return is_name;
}
