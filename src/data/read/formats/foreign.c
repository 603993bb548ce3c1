#include "data/read/formats/foreign.h"

#include "data/read/formats/zip_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

/* In a command, FILE stands for the file's path. */
#define PANDAS(call)                                                                               \
    "python3 -c 'import pandas, sys; pandas." call ".to_csv(sys.stdout, index=False)' FILE "       \
    ">table.csv"
#define PYTHON(modules, array)                                                                     \
    "python3 -c 'import " modules ", pandas, sys; pandas.DataFrame(" array                         \
    ").to_csv(sys.stdout, index=False)' FILE >table.csv"
#define RSCRIPT(table)                                                                             \
    "Rscript -e 'f <- commandArgs(TRUE); write.csv(" table ", row.names=FALSE)' FILE >table.csv"
#define OFFICE "soffice --headless --convert-to xlsx FILE"
#define SIGNATURE(literal) literal, sizeof(literal) - 1

static const struct {
    size_t offset;
    const char *signature;
    size_t size;
    const char *format, *command;
} binary_formats[] = {
    {0, SIGNATURE("PAR1"), "Parquet", PANDAS("read_parquet(sys.argv[1])")},
    {0, SIGNATURE("ARROW1"), "Arrow (Feather)", PANDAS("read_feather(sys.argv[1])")},
    {0, SIGNATURE("FEA1"), "Feather", PANDAS("read_feather(sys.argv[1])")},
    {0, SIGNATURE("ORC"), "ORC", PANDAS("read_orc(sys.argv[1])")},
    {0, SIGNATURE("Obj\1"), "Avro", "avro cat --format csv --header FILE >table.csv"},
    {0, SIGNATURE("\x89HDF"), "HDF5", PANDAS("read_hdf(sys.argv[1])")},
    {0, SIGNATURE("CDF"), "NetCDF",
     PYTHON("xarray", "xarray.open_dataset(sys.argv[1]).to_dataframe().reset_index()")},
    {0, SIGNATURE("SQLite format 3"), "an SQLite database",
     "sqlite3 -csv -header FILE 'select * from TABLE' >table.csv"},
    {8, SIGNATURE("DUCK"), "a DuckDB database", "duckdb -csv FILE 'from TABLE' >table.csv"},
    {0, SIGNATURE("\xd0\xcf\x11\xe0"), "an xls workbook, or an xlsx with a password", OFFICE},
    {ZIP_FIRST_NAME_AT, SIGNATURE("mimetypeapplication/vnd.oasis.opendocument.spreadsheet"),
     "an OpenDocument spreadsheet", OFFICE},
    {4, SIGNATURE("Standard Jet DB"), "an Access database", "mdb-export FILE TABLE >table.csv"},
    {4, SIGNATURE("Standard ACE DB"), "an Access database", "mdb-export FILE TABLE >table.csv"},
    {0, SIGNATURE("$FL"), "SPSS data", PANDAS("read_spss(sys.argv[1])")},
    {0, SIGNATURE("<stata_dta>"), "Stata data", PANDAS("read_stata(sys.argv[1])")},
    {0, SIGNATURE("q\2\1\0"), "Stata data", PANDAS("read_stata(sys.argv[1])")},
    {0, SIGNATURE("r\2\1\0"), "Stata data", PANDAS("read_stata(sys.argv[1])")},
    {0, SIGNATURE("s\2\1\0"), "Stata data", PANDAS("read_stata(sys.argv[1])")},
    {12, SIGNATURE("\xc2\xea\x81\x60"), "SAS data", PANDAS("read_sas(sys.argv[1])")},
    {0, SIGNATURE("HEADER RECORD*******LIB"), "a SAS transport file",
     PANDAS("read_sas(sys.argv[1], format=\"xport\")")},
    {0, SIGNATURE("RDX"), "R data", RSCRIPT("get(load(f)[1])")},
    {0, SIGNATURE("X\n\0\0\0"), "an R object (RDS)", RSCRIPT("readRDS(f)")},
    {0, SIGNATURE("MATLAB "), "MATLAB data",
     PYTHON("scipy.io", "scipy.io.loadmat(sys.argv[1])[\"NAME\"]")},
    {0, SIGNATURE("\x93NUMPY"), "a NumPy array", PYTHON("numpy", "numpy.load(sys.argv[1])")},
    {0, SIGNATURE("\x80\3"), "a Python pickle", PANDAS("read_pickle(sys.argv[1])")},
    {0, SIGNATURE("\x80\4"), "a Python pickle", PANDAS("read_pickle(sys.argv[1])")},
    {0, SIGNATURE("\x80\5"), "a Python pickle", PANDAS("read_pickle(sys.argv[1])")},
    {0, SIGNATURE("%PDF-"), "PDF", "pdftotext -layout FILE table.txt"},
    {257, SIGNATURE("ustar"), "a tar archive", "tar -xf FILE"},
    {0, SIGNATURE("7z\xbc\xaf"), "a 7-Zip archive", "7z x FILE"},
    {0, SIGNATURE("Rar!\x1a"), "a RAR archive", "bsdtar -xf FILE"},
    {0, SIGNATURE("\4\"M\x18"), "LZ4 data", "lz4 -dc FILE >table.csv"},
    {0, SIGNATURE("LZIP"), "lzip data", "lzip -dc FILE >table.csv"},
    {0, SIGNATURE("]\0\0\x80\0"), "LZMA data", "xz -dc FILE >table.csv"},
    {0, SIGNATURE("\x1f\x9d"), "compress (.Z) data", "gzip -dc FILE >table.csv"},
};

static const char *skip_space(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* [m],[kg] is a header, and [1,2],a a row. */
static bool is_json(const char *text)
{
    const char *next = skip_space(text + (*text != '\0'));
    const bool nests = *next == '{' || (*next == '[' && !isalpha((unsigned char)next[1]));
    return (*text == '{' && *next == '"') || (*text == '[' && nests);
}

static bool is_json_lines(const char *text)
{
    const char *second = skip_space(text + strcspn(text, "\n"));
    return is_json(text) && *text == '{' && *second == '{';
}

static bool is_html(const char *text)
{
    return *text == '<' && (strcasestr(text, "<html") || strcasestr(text, "<table"));
}

static bool is_xml(const char *text)
{
    return text_starts_with(text, "<?xml");
}

static bool is_spreadsheet_xml(const char *text)
{
    return is_xml(text) && strstr(text, "office:spreadsheet");
}

/* A label, then INDEX:VALUE with rising indexes. One pair, or two-digit ones, could be times. */
static bool is_libsvm(const char *text)
{
    while (*text == '#') {
        text = skip_space(text + strcspn(text, "\n"));
    }
    const char *at = text + strspn(text, "+-.,0123456789eE");
    size_t pairs = 0;
    bool like_times = true;
    for (long last = -1; at > text && (*at == ' ' || *at == '\t'); pairs++) {
        at += strspn(at, " \t");
        at += text_starts_with(at, "qid:") ? strcspn(at, " \t") : 0;
        at += strspn(at, " \t");
        if (!isdigit((unsigned char)*at)) {
            break;
        }
        char *colon;
        const long index = strtol(at, &colon, 10);
        const size_t length = *colon == ':' ? strspn(colon + 1, "+-.0123456789eE") : 0;
        if (length == 0 || index <= last) {
            return false;
        }
        like_times = like_times && index < 60 && length == 2 && strspn(colon, ":0123456789") == 3;
        last = index;
        at = colon + 1 + length;
    }
    return pairs > 0 && !like_times && strchr("#\r\n", *at);
}

static bool is_matrix_market(const char *text)
{
    return text_starts_with(text, "%%MatrixMarket");
}

static bool is_lfs_pointer(const char *text)
{
    return text_starts_with(text, "version https://git-lfs.");
}

static const struct {
    bool (*recognises)(const char *text);
    const char *format, *command;
} text_formats[] = {
    {is_json_lines, "JSON Lines", PANDAS("read_json(sys.argv[1], lines=True)")},
    {is_json, "JSON", PANDAS("read_json(sys.argv[1])")},
    {is_spreadsheet_xml, "an XML spreadsheet", OFFICE},
    {is_html, "HTML", PANDAS("read_html(sys.argv[1])[0]")},
    {is_xml, "XML", PANDAS("read_xml(sys.argv[1])")},
    {is_libsvm, "LIBSVM",
     "python3 -c 'import numpy, sklearn.datasets as d, sys; x, y = "
     "d.load_svmlight_file(sys.argv[1]); numpy.savetxt(sys.stdout, numpy.c_[x.toarray(), y])' "
     "FILE >table.txt"},
    {is_matrix_market, "Matrix Market",
     PYTHON("scipy.io", "scipy.sparse.coo_array(scipy.io.mmread(sys.argv[1])).toarray()")},
    {is_lfs_pointer, "a Git LFS pointer", "git lfs pull"},
};

/* The path goes into the command only if a shell would leave it alone. */
static bool refuse(const char *format, const char *command, const Container *container,
                   Error *error)
{
    const char *path = container->origin->path;
    bool plain = *path != '-' && !container->member && strlen(path) < 200;
    for (const char *at = path; plain && *at; at++) {
        plain = isalnum((unsigned char)*at) || strchr("/._-+", *at);
    }
    const char *slot = plain ? strstr(command, "FILE") : NULL;
    const bool unpacks_itself = strstr(command, "Rscript") || strstr(command, "tar ");
    const bool packed = container->member || (container->unpacked && !unpacks_itself);
    return FAIL(error, "it is %s%s; %sconvert it with `%.*s%s%s`", format, packed ? ", packed" : "",
                packed ? "unpack it, then " : "", (int)(slot ? slot - command : INT16_MAX), command,
                slot ? path : "", slot ? slot + strlen("FILE") : "");
}

bool foreign_refuse_spreadsheet(const char *format, const Container *container, Error *error)
{
    return refuse(format, OFFICE, container, error);
}

/* A header may well start with PAR1 or ORC, but has no control characters. */
static bool is_binary(const Buffer *start)
{
    for (size_t i = 0; i < start->size; i++) {
        if ((unsigned char)start->bytes[i] < '\t') {
            return true;
        }
    }
    return false;
}

bool foreign_check(const Buffer *start, FormatKind kind, const Container *container, Error *error)
{
    for (size_t i = 0; kind == FORMAT_BINARY && i < COUNT_OF(binary_formats); i++) {
        const typeof(binary_formats[0]) *known = &binary_formats[i];
        if (format_has_bytes(start, known->offset, known->signature, known->size) &&
            is_binary(start)) {
            return refuse(known->format, known->command, container, error);
        }
    }
    if (FORMAT_HAS(start, 0, "\211FSM")) {
        return FAIL(error, "it is a model file; give it to `predict` as model=");
    }
    /* Whoever names the separator knows that it is a table. */
    const bool open = kind == FORMAT_TEXT && container->options.separator == SEPARATOR_DETECT;
    const char *text = skip_space(start->bytes + (FORMAT_HAS(start, 0, "\ufeff") ? 3 : 0));
    for (size_t i = 0; open && i < COUNT_OF(text_formats); i++) {
        if (text_formats[i].recognises(text)) {
            return refuse(text_formats[i].format, text_formats[i].command, container, error);
        }
    }
    return true;
}
