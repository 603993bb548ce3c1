#include "data/read/input.h"

#include "base/random.h"
#include "data/read/lines.h"
#include "data/read/spool.h"

#include <endian.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

enum { LANES = 4, UTF8_GROWTH = 12 /* TSCII makes four letters of one byte */ };

struct Input {
    const Job *job;
    Spool spool;
    gzFile file;
    bool ended, decodes;
    iconv_t decoder;
    Buffer encoded; /* ends with the part of a character that the last piece cut off */
    uint64_t lanes[LANES];
};

static bool open_decoder(Input *input, const char *encoding, Error *error)
{
    input->decoder = iconv_open("UTF-8", encoding);
    input->decodes = (intptr_t)input->decoder != -1;
    return input->decodes ||
           FAIL(error, "no encoding '%s'; try latin1, cp1252 or utf-16 (`iconv -l` lists them all)",
                encoding);
}

Input *input_open(Origin *origin, const Job *job, Error *error)
{
    Spool spool;
    if (!spool_open(&spool, origin, error)) {
        return NULL;
    }
    Input *input = mem_small(1, sizeof *input);
    *input = (Input){.job = job, .spool = spool, .file = gzdopen(spool.file, "rb")};
    if (!input->file) {
        close(spool.file);
        error_set(error, "out of memory for opening the file");
    }
    if (!input->file || (origin->encoding && !open_decoder(input, origin->encoding, error))) {
        input_close(input);
        return NULL;
    }
    return input;
}

void input_close(Input *input)
{
    if (!input) {
        return;
    }
    if (input->decodes) {
        iconv_close(input->decoder);
    }
    if (input->file) {
        gzclose(input->file);
    }
    spool_close(&input->spool);
    free(input->encoded.bytes);
    free(input);
}

ALWAYS_INLINE void stir(uint64_t *lanes, const char *bytes)
{
#pragma GCC unroll 4
    for (size_t lane = 0; lane < LANES; lane++) {
        uint64_t word;
        memcpy(&word, bytes + lane * sizeof word, sizeof word);
        const uint64_t mixed = (lanes[lane] ^ le64toh(word)) * UINT64_C(0x9e3779b97f4a7c15);
        lanes[lane] = mixed << 29 | mixed >> 35;
    }
}

/* zlib's CRC would add a tenth to the time of a load. */
static void add_to_checksum(Input *input, const char *bytes, size_t size)
{
    uint64_t lanes[LANES];
    memcpy(lanes, input->lanes, sizeof lanes);
    for (; size >= sizeof lanes; size -= sizeof lanes, bytes += sizeof lanes) {
        stir(lanes, bytes);
    }
    if (size > 0) {
        char rest[sizeof lanes] = {0};
        memcpy(rest, bytes, size);
        stir(lanes, rest);
    }
    memcpy(input->lanes, lanes, sizeof lanes);
}

uint32_t input_checksum(const Input *input)
{
    uint64_t sum = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        sum = seed_derive(sum, input->lanes[lane]);
    }
    return (uint32_t)(sum % UINT32_MAX) + 1;
}

/* zlib passes over whatever follows gzip data, which could be rows. Either it has stopped short of
 * the end, where only zeros may be, or the length that ends gzip data is more than was unpacked. */
static bool has_plain_tail(const Input *input)
{
    const Spool *spool = &input->spool;
    uint32_t length = 0;
    return !gzdirect(input->file) &&
           (spool->pipe >= 0 ||
            (pread(spool->file, &length, sizeof length, spool->size - (off_t)sizeof length) > 0 &&
             le32toh(length) > (gzoffset(input->file) < spool->size ? 0 : gztell(input->file))));
}

static bool read_piece(Input *input, Buffer *bytes, Error *error)
{
    if (!buffer_make_room(bytes, INPUT_PIECE_SIZE, error) ||
        !spool_advance(&input->spool, gzoffset(input->file), input->job, error)) {
        return false;
    }
    const int count = gzread(input->file, bytes->bytes + bytes->size, INPUT_PIECE_SIZE);
    int status = Z_OK;
    gzerror(input->file, &status);
    if (status == Z_ERRNO) {
        return FAIL(error, "cannot read it: %s", strerror(errno));
    }
    if (status == Z_MEM_ERROR) {
        return FAIL(error, "out of memory for reading it");
    }
    if (count < 0 || status != Z_OK) {
        return FAIL(error, "the gzip data is %s; copy or compress the file again",
                    status == Z_BUF_ERROR ? "cut short" : "damaged");
    }
    add_to_checksum(input, bytes->bytes + bytes->size, (size_t)count);
    bytes->size += (size_t)count;
    input->ended = count < INPUT_PIECE_SIZE;
    return !input->ended || !has_plain_tail(input) ||
           FAIL(error, "plain text follows the gzip data; compress all of the file, or none");
}

static bool decode(Input *input, Buffer *text, Error *error)
{
    Buffer *encoded = &input->encoded;
    size_t room = encoded->size * UTF8_GROWTH + 16;
    if (!buffer_make_room(text, room, error)) {
        return false;
    }
    char *from = encoded->bytes;
    char *to = text->bytes + text->size;
    const bool stopped = iconv(input->decoder, &from, &encoded->size, &to, &room) == (size_t)-1;
    if (stopped && (errno == EILSEQ || input->ended)) {
        *to++ = '\xff';
        input->ended = true;
    } else if (input->ended) {
        /* Some decoders hold a letter back, in case an accent follows it. */
        iconv(input->decoder, NULL, NULL, &to, &room);
    }
    text->size = (size_t)(to - text->bytes);
    memmove(encoded->bytes, from, encoded->size);
    return true;
}

/* DOS programs, and `copy a+b` on Windows, end a file with Ctrl-Z. */
static void blank_out_end_marks(Buffer *text)
{
    const char control_z = '\x1a';
    for (size_t at = text->size;
         at-- > 0 && (text->bytes[at] == control_z || is_line_end(text->bytes[at]));) {
        if (text->bytes[at] == control_z) {
            text->bytes[at] = '\n';
        }
    }
}

bool input_read(Input *input, Buffer *text, Error *error)
{
    if (!read_piece(input, input->decodes ? &input->encoded : text, error) ||
        (input->decodes && !decode(input, text, error))) {
        return false;
    }
    if (input->ended) {
        blank_out_end_marks(text);
    }
    return true;
}

bool input_ended(const Input *input)
{
    return input->ended;
}

double input_progress(const Input *input)
{
    if (input->ended) {
        return 1;
    }
    const double size = input->spool.pipe < 0 ? (double)input->spool.size : 0;
    return size > 0 ? MIN((double)gzoffset(input->file) / size, 1) : 0;
}
