#include "data/read/reader.h"

#include "base/tasks.h"
#include "data/read/lines.h"

#include <stdlib.h>

enum {
    HEAD_LINES = 60,
    HEAD_ENOUGH_BYTES = 4 << 20, /* once it has a few lines */
    HEAD_MOST_BYTES = 32 << 20,
    BLOCKS_PER_THREAD = 6,
};

/* Reads enough whole lines to tell the layout from, and gives their size. */
static bool read_head(Reader *reader, size_t *size, Error *error)
{
    Input *input = reader->chunker.input;
    Buffer *text = &reader->chunker.pending;
    const size_t skip = input_container(input)->options.skip;
    size_t lines = 0;
    size_t skipped_bytes = 0;
    bool enough = false;
    do {
        const size_t from = text->size;
        if (!input_read(input, text, error)) {
            return false;
        }
        const char *piece = text->bytes + from;
        lines += lines_count(piece, text->size - from);
        skipped_bytes = lines < skip ? text->size : skipped_bytes;
        enough =
            lines > skip + HEAD_LINES || memchr(piece, '\0', text->size - from) ||
            text->size - skipped_bytes > (lines > skip + 3 ? HEAD_ENOUGH_BYTES : HEAD_MOST_BYTES);
    } while (!enough && !input_ended(input));
    *size = text->size;
    if (!input_ended(input) && lines > 0) {
        /* The last byte may be half of a CRLF. */
        for (--*size; *size > 0 && !is_line_end(text->bytes[*size - 1]);) {
            --*size;
        }
        *size += *size > 0 && text->bytes[*size - 1] == '\r' && text->bytes[*size] == '\n';
    }
    return lines_check_text(text->bytes, *size, 1, error);
}

static bool find_layout(Reader *reader, const Strings *expected, Error *error)
{
    Chunker *chunker = &reader->chunker;
    Buffer *text = &chunker->pending;
    FileLayout *layout = &reader->layout;
    const Container *container = input_container(chunker->input);
    size_t size;
    if (!read_head(reader, &size, error) ||
        !layout_detect(layout, text->bytes, size, &container->options, &reader->markers, expected,
                       error)) {
        return false;
    }
    if (layout->body_offset == text->size && !input_ended(chunker->input)) {
        return FAIL(error,
                    "line %zu is longer than the limit of 32 MiB for a header; check how "
                    "its lines end",
                    layout->header_line);
    }
    for (size_t f = 0; f < MIN(layout->width, container->declared_fields); f++) {
        layout->fields[f].nominal = container->nominal[f];
    }
    if (container->format) {
        layout->hints.proven = '.'; /* whatever its text cells suggest */
    }
    buffer_drop(text, layout->body_offset);
    chunker->layout = layout;
    chunker->markers = &reader->markers;
    chunker->line = layout->body_line;
    reader->plan = (ReadPlan){.layout = layout,
                              .markers = &reader->markers,
                              .fields = mem_small(layout->width, sizeof(FieldPlan))};
    return true;
}

Reader *reader_open(Origin *origin, const Strings *expected, Job *job, Error *error)
{
    Input *input = input_open(origin, job, error);
    if (!input) {
        return NULL;
    }
    Reader *reader = mem_small(1, sizeof *reader);
    reader->origin = origin;
    reader->markers = markers_parse(origin->markers);
    reader->chunker.input = input;
    if (!find_layout(reader, expected, error)) {
        origin_blame(origin, error);
        reader_close(reader);
        return NULL;
    }
    return reader;
}

void reader_close(Reader *reader)
{
    if (reader) {
        input_close(reader->chunker.input);
        free(reader->chunker.pending.bytes);
        free(reader->plan.fields);
        layout_free(&reader->layout);
        markers_free(&reader->markers);
        free(reader);
    }
}

void reader_add_notes(const Reader *reader, Strings *notes)
{
    const Chunker *chunker = &reader->chunker;
    strings_merge(notes, &input_container(chunker->input)->notes);
    strings_merge(notes, &reader->layout.notes);
    const HeaderRepeats *repeats = &reader->repeats;
    if (repeats->count == 1) {
        strings_add(notes, "skipped line %zu, which repeats the header", repeats->first_line);
    } else if (repeats->count > 1) {
        strings_add(notes, "skipped line %zu and %s more, which repeat the header",
                    repeats->first_line, number_grouped(repeats->count - 1).chars);
    }
    if (reader->total_line) {
        strings_add(notes, "skipped line %zu, a last row labelled as a total", reader->total_line);
    }
    if (chunker->first_footnote) {
        strings_add(notes, "skipped %s, below the table",
                    lines_named(chunker->first_footnote, chunker->last_footnote).chars);
    }
    if (reader->doubled_tabs_line) {
        strings_add(notes, "took runs of tabs as one in rows with too many, first on line %zu",
                    reader->doubled_tabs_line);
    }
}

/* Three batches are under way at once: while one is parsed, the one before is gathered and the
 * text of the next is read. Those two share blocks, as gathering needs no text. */
typedef struct {
    Reader *reader;
    const BlockConsumer *consumer;
    size_t batch_size;
    Batch parsing, gathering, reading;
    Error read_error; /* waits until the rows before it have been parsed */
} ReadAhead;

static void read_batch(ReadAhead *ahead)
{
    Chunker *chunker = &ahead->reader->chunker;
    Batch *batch = &ahead->reading;
    size_t bytes = 0;
    while (bytes < ahead->batch_size * INPUT_PIECE_SIZE * 4 && batch->count < ahead->batch_size &&
           !chunker->finished && ahead->read_error.kind == ERROR_NONE &&
           chunker_next(chunker, &batch->blocks[batch->count].chunk, &ahead->read_error)) {
        bytes += batch->blocks[batch->count++].chunk.text.size;
    }
    batch->progress = input_progress(chunker->input);
}

static bool run_stage(void *context, size_t index, Error *error)
{
    ReadAhead *ahead = context;
    const BlockConsumer *consumer = ahead->consumer;
    const Batch *parsing = &ahead->parsing;
    const size_t parts = ahead->gathering.count > 0 ? consumer->parts : 0;
    if (index == 0) {
        read_batch(ahead);
        return true;
    }
    if (index <= parts) {
        return consumer->gather(consumer->context, &ahead->gathering, index - 1, error);
    }
    const size_t position = index - 1 - parts;
    RowBlock *block = &parsing->blocks[position];
    return block_parse(block, &ahead->reader->plan, error) &&
           (!consumer->digest ||
            consumer->digest(consumer->context, block, parsing->first_slot + position, error));
}

/* Moves each batch on by one stage. */
static bool advance(ReadAhead *ahead, Error *error)
{
    Batch parsed = ahead->parsing;
    parsed.first_row = ahead->gathering.first_row + ahead->gathering.rows;
    for (size_t i = 0; i < parsed.count; i++) {
        parsed.rows += parsed.blocks[i].rows;
        ahead->reader->total_line = parsed.blocks[i].total_line;
        if (!ahead->reader->doubled_tabs_line) {
            ahead->reader->doubled_tabs_line = parsed.blocks[i].doubled_tabs_line;
        }
        HeaderRepeats *repeats = &ahead->reader->repeats;
        if (repeats->count == 0) {
            repeats->first_line = parsed.blocks[i].repeats.first_line;
        }
        repeats->count += parsed.blocks[i].repeats.count;
    }
    ahead->gathering = parsed;
    ahead->parsing = ahead->reading;
    ahead->reading = (Batch){.blocks = parsed.blocks, .first_slot = parsed.first_slot};
    const BlockConsumer *consumer = ahead->consumer;
    return parsed.count == 0 || !consumer->prepare ||
           consumer->prepare(consumer->context, &parsed, error);
}

size_t reader_slots(const Job *job)
{
    return runner_threads(job->runner) * 2 * BLOCKS_PER_THREAD;
}

bool reader_run(Reader *reader, const BlockConsumer *consumer, Job *job, Error *error)
{
    const size_t slots = reader_slots(job);
    RowBlock *blocks = mem_small(slots, sizeof *blocks);
    ReadAhead ahead = {.reader = reader,
                       .consumer = consumer,
                       .batch_size = slots / 2,
                       .reading = {.blocks = blocks},
                       .parsing = {.blocks = blocks + slots / 2, .first_slot = slots / 2}};

    /* A file of one chunk is done before a second thread could start. */
    Job alone = {.parent = job};
    Job *runs_on = input_ended(reader->chunker.input) ? &alone : job;
    double progress = 0;
    bool ok = true;
    do {
        const size_t parts = ahead.gathering.count > 0 ? consumer->parts : 0;
        ok = tasks_run(runs_on, 1 + parts + ahead.parsing.count, run_stage, &ahead, error) &&
             advance(&ahead, error);
        job_advance(job, MAX(ahead.gathering.progress - progress, 0));
        progress = MAX(progress, ahead.gathering.progress);
    } while (ok && ahead.parsing.count + ahead.gathering.count > 0);

    if (ok && ahead.read_error.kind != ERROR_NONE) {
        *error = ahead.read_error;
        ok = false;
    }
    for (size_t i = 0; i < slots; i++) {
        block_free(&blocks[i]);
    }
    free(blocks);
    if (!ok) {
        origin_blame(reader->origin, error);
    }
    return ok;
}
