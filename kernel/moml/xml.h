/* XML documents as plain elements, read without touching the network or any other file. */
#ifndef EPI_KERNEL_XML_H
#define EPI_KERNEL_XML_H

#include "kernel/base/prefetch.h"
#include "kernel/base/text.h"

enum {
    EPI_MAX_FILE_BYTES = 256 << 20,
    EPI_MAX_NESTING = 500,
    EPI_MAX_XML_ELEMENTS = 5000000,
    EPI_MAX_EXPANSION = 16 << 20, /* bytes that references to XML entities may stand for */
};

typedef struct {
    const char *name, *value;
} epi_xml_attribute;

typedef struct epi_xml {
    const char *tag;
    /* The content of <doc>, <configure> or <equations>. The first two have no children. The third
     * has one, at the line where its content begins, whose text is those lines as they are in the
     * file, if that is known. */
    const char *text;
    struct epi_xml *children, *next;
    int line, attribute_count;
    bool has_doctype; /* of the root */
    epi_xml_attribute attributes[];
} epi_xml;

/* Each returns the root, in cx->arena. `path` also names the document in messages. */
epi_xml *epi_xml_read(epi_ctx *cx, const char *path);
epi_xml *epi_xml_parse(epi_ctx *cx, const char *path, const char *bytes, size_t size);

/* `next`, for a list that may be long. */
static inline const epi_xml *epi_xml_next(const epi_xml *element) {
    enum { ELEMENT_BYTES = 128 };
    epi_read_ahead(element, ELEMENT_BYTES);
    return element->next;
}
/* The value of an attribute, or NULL. */
const char *epi_xml_get(const epi_xml *element, const char *name);
/* The first child with this tag and this `name` attribute, or NULL. */
const epi_xml *epi_xml_child(const epi_xml *element, const char *tag, const char *name);
/* Appends text that is fit to stand between tags or between double quotes. */
void epi_xml_escape(epi_text *out, const char *chars, size_t length);

#endif
