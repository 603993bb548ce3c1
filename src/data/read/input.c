#include "data/read/input.h"

#include "data/read/checksum.h"
#include "data/read/decoder.h"
#include "data/read/file_source.h"
#include "data/read/footer.h"
#include "data/read/lines.h"
#include "data/read/unescape.h"

#include <stdlib.h>

struct Input {
    Source *source;         /* the top of the stack */
    const Source *checksum; /* further down it */
    Container container;
};

static bool check_options_used(const Container *container, Error *error)
{
    const ReadOptions *options = &container->options;
    if (options->sheet && !container->sheet) {
        return FAIL(error, "it is not a workbook; leave out sheet=");
    }
    return !options->member || container->member ||
           FAIL(error, "it is not a zip archive; leave out member=");
}

static bool stack_sources(Input *input, Error *error)
{
    Container *container = &input->container;
    const ReadOptions *options = &container->options;
    if (!formats_open(&input->source, FORMAT_BINARY, container, error)) {
        return false;
    }
    input->checksum = input->source = checksum_open(input->source);
    if (!container->format &&
        ((options->encoding && !decoder_open(&input->source, options->encoding, error)) ||
         !formats_open(&input->source, FORMAT_TEXT, container, error))) {
        return false;
    }
    if (!container->format && options->backslashes) {
        input->source = unescape_open(input->source);
    }
    if (options->footer > 0) {
        input->source = footer_open(input->source, options->footer, &container->notes);
    }
    return check_options_used(container, error);
}

Input *input_open(Origin *origin, const Job *job, Error *error)
{
    Source *file = file_source_open(origin, job, error);
    if (!file) {
        return NULL;
    }
    Input *input = mem_small(1, sizeof *input);
    *input = (Input){.source = file,
                     .container = {.options = origin->options, .origin = origin, .job = job}};
    if (!stack_sources(input, error)) {
        origin_blame(origin, error);
        input_close(input);
        return NULL;
    }
    return input;
}

void input_close(Input *input)
{
    if (input) {
        source_close(input->source);
        container_free(&input->container);
        free(input);
    }
}

const Container *input_container(const Input *input)
{
    return &input->container;
}

uint32_t input_checksum(const Input *input)
{
    return checksum_value(input->checksum);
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
    if (!job_check(input->container.job, error) || !source_read(input->source, text, error)) {
        return false;
    }
    if (input_ended(input)) {
        blank_out_end_marks(text);
    }
    return true;
}

bool input_ended(const Input *input)
{
    return source_ended(input->source);
}

double input_progress(const Input *input)
{
    return input_ended(input) ? 1 : source_progress(input->source, 0);
}
