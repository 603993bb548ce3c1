#include "pipeline/ensemble/members.h"

MemberSpecs member_specs(const Spec *ensemble, const char *const *usual)
{
    MemberSpecs members = {};
    for (size_t m = 0; m < ensemble->member_count; m++) {
        members.specs[members.count++] = member_spec(ensemble, ensemble->members[m]);
    }
    for (; ensemble->member_count == 0 && *usual; usual++) {
        Spec *own = spec_parse(*usual, &(Error){});
        members.specs[members.count++] = member_spec(ensemble, own);
        spec_free(own);
    }
    return members;
}

void member_specs_free(MemberSpecs *members)
{
    for (size_t m = 0; m < members->count; m++) {
        spec_free(members->specs[m]);
    }
}

const char *member_name(const Spec *spec, Arena *arena)
{
    Text text = {};
    spec_format(spec, &text);
    const char *name = arena_copy(arena, text_chars(&text), text.length + 1, 1);
    text_free(&text);
    return name;
}

void members_describe(const char *const *names, const double *weights, double total, size_t count,
                      Report *report)
{
    static const GridColumn columns[] = {{.key = "spec", .title = "member"},
                                         {.key = "weight", .title = "weight"}};
    Grid *grid = report_grid(report, "members", GRID_RECORDS, columns, COUNT_OF(columns));
    for (size_t m = 0; m < count; m++) {
        grid_add_row(grid, (const Value[]){value_text(names[m]), value_number(weights[m] / total)});
    }
}
