/* A text's words and pairs of neighbouring words, hashed. In scripts without spaces each character
 * is a word. Model files depend on these hashes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t hash;
    const char *start, *end; /* in the text, or in its folded copy */
} Token;

typedef struct {
    const char *text, *at;
    char *folded;
    Token word, pair; /* the last word, and its pair while that is still to come */
    uint64_t whole;
    size_t words;
} Tokens;

Tokens tokens_start(const char *text);

/* A text of a few words ends with one more token for all of them, since it may be a name. */
bool tokens_next(Tokens *tokens, Token *token);
void tokens_free(Tokens *tokens);
