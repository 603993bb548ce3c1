#include "model/tree/grown_tree.h"

size_t node_classes(const GrownTree *grown, const GrownNode *node, uint32_t *places,
                    ClassRows *classes)
{
    uint32_t count = 0;
    for (size_t i = node->begin; i < node->end; i++) {
        const uint32_t row = grown->order[i];
        const uint32_t label = (uint32_t)grown->training->responses[row];
        if (places[label] == 0) {
            classes[count] = (ClassRows){.label = label};
            places[label] = ++count;
        }
        classes[places[label] - 1].rows += grown->repeats[row];
    }
    for (size_t i = 0; i < count; i++) {
        places[classes[i].label] = 0;
    }
    return count;
}

double node_squares(const GrownTree *grown, const GrownNode *node)
{
    double squares = 0;
    for (size_t i = node->begin; i < node->end; i++) {
        const double error = grown->training->responses[grown->order[i]] - node->value;
        squares += error * error * grown->repeats[grown->order[i]];
    }
    return squares;
}
