/* Time zones by their abbreviations. */
#pragma once

/* If a known one is at *at, moves past it and gives its offset east of UTC. */
bool zone_take(const char **at, long *seconds);

/* Whether the text has one that stands for several zones, and which of those are taken. */
bool zone_is_assumed(const char *text);
extern const char zone_assumptions[];
