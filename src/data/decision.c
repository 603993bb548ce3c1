#include "data/decision.h"

void decision_write_set(const Decision *decision, const double *scores, const Dataset *data,
                        Text *text)
{
    const size_t likeliest = predicted_class(scores, data->class_count);
    const char *joint = "";
    for (size_t k = 0; k < data->class_count; k++) {
        if (decision_includes(decision, scores, likeliest, k)) {
            text_add(text, "%s%s", joint, data->classes[k]);
            joint = "|";
        }
    }
}
