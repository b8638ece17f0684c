/* Builds elements from libxml2's SAX events. */
#include "kernel/moml/xml.h"

#include "kernel/base/files.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>

enum { RECENT_NAMES = 251 };

/* Of a tag or an attribute. libxml2 gives equal names one address, for as long as it parses. */
typedef struct {
    const xmlChar *address;
    const char *copy;
    bool is_verbatim;
} known_name;

typedef struct {
    epi_ctx *cx;
    epi_site site;
    xmlParserCtxt *parser;
    epi_xml *root;
    epi_xml *open[EPI_MAX_NESTING + 1];
    epi_xml **tail; /* where the next element goes */
    int skipped_lines, depth, elements;
    int line; /* where the last piece of the document ended, and so where the next begins */
    bool has_doctype;
    size_t expansion;
    epi_xml *verbatim; /* the <doc>, <configure> or <equations> that is open */
    int verbatim_depth;
    epi_text content;
    const char *cursor, *end; /* in the file's bytes, at the start of a line */
    int cursor_line;
    const char *error;
    known_name names[RECENT_NAMES];
} builder;

static builder *builder_of(void *parser) { return ((xmlParserCtxt *)parser)->_private; }

static int line_now(const builder *b) { return b->skipped_lines + xmlSAX2GetLineNumber(b->parser); }

/* Handlers never unwind through libxml2 on bad input: they note the first fault and stop it. */
static void refuse(void *parser, const char *message) {
    builder *b = builder_of(parser);
    if (!b->error) {
        b->error = message;
        b->site.line = line_now(b);
    }
    xmlStopParser(parser);
}

static bool is_in_equations(const builder *b) {
    return b->verbatim && epi_same(b->verbatim->tag, "equations");
}

static const char BARE_MARKUP[] =
    "in <equations>, XML takes a bare < or & for markup; either write &lt; and &amp;, or wrap the "
    "text as <equations><![CDATA[ ... ]]></equations>";

static const char *advice(int code) {
    switch (code) {
    case XML_ERR_LT_IN_ATTRIBUTE: return "; write &lt; for <, and check the closing quote";
    case XML_ERR_ENTITYREF_SEMICOL_MISSING: return "; write &amp; for &";
    case XML_ERR_TAG_NAME_MISMATCH: return "; an element with no contents ends with />";
    case XML_ERR_ATTRIBUTE_NOT_STARTED: return "; put the value in quotes";
    default: return "";
    }
}

static bool is_about_encoding(int code, const char *message) {
    return code == XML_ERR_INVALID_ENCODING || code == XML_ERR_UNSUPPORTED_ENCODING ||
           code == XML_ERR_UNKNOWN_ENCODING || strstr(message, "UTF-8");
}

static void on_error(void *parser, const char *format, ...) {
    builder *b = builder_of(parser);
    const xmlError *error = xmlCtxtGetLastError(parser);
    if (b->error || !error || error->level != XML_ERR_FATAL) return;
    const char *message = error->message ? error->message : "";
    const bool bare_ampersand = strstr(message, "EntityRef: no name") != NULL;
    b->site.line = line_now(b);
    if (is_in_equations(b) && !is_about_encoding(error->code, message) &&
        error->code != XML_ERR_TAG_NAME_MISMATCH && error->code != XML_ERR_TAG_NOT_FINISHED &&
        error->code != XML_ERR_CDATA_NOT_FINISHED) {
        b->error = BARE_MARKUP;
        return;
    }
    b->error = is_about_encoding(error->code, message)
                   ? "the file's encoding is not the one that it declares, which is UTF-8 if it "
                     "declares none; save it as UTF-8, with no other encoding in its first line"
               : bare_ampersand
                   ? "this is not well-formed XML: write &amp; for &"
                   : epi_format(b->cx, "this is not well-formed XML: %.*s%s",
                                (int)strcspn(message, "\n"), message, advice(error->code));
}

static void say_nothing(void *parser, const char *format, ...) {}

/* How SAX2 describes an attribute. */
enum { NAME, PREFIX, URI, VALUE, VALUE_END, FIELDS };

static bool keeps_markup(const builder *b) { return epi_same(b->verbatim->tag, "configure"); }

static void spell_start_tag(builder *b, const xmlChar *tag, int count, const xmlChar **fields) {
    epi_text_printf(&b->content, "<%s", tag);
    for (; count--; fields += FIELDS) {
        epi_text_printf(&b->content, " %s=\"", fields[NAME]);
        epi_xml_escape(&b->content, (const char *)fields[VALUE],
                       (size_t)(fields[VALUE_END] - fields[VALUE]));
        epi_text_add(&b->content, "\"", 1);
    }
    epi_text_add(&b->content, ">", 1);
}

static known_name kept(builder *b, const xmlChar *name) {
    const char *text = (const char *)name;
    known_name *known = &b->names[(uintptr_t)name % RECENT_NAMES];
    if (known->address != name)
        *known = (known_name){name, epi_copy_text(b->cx, text, strlen(text)),
                              epi_same(text, "equations") || epi_same(text, "doc") ||
                                  epi_same(text, "configure")};
    return *known;
}

static epi_xml *new_element(builder *b, const xmlChar *tag, int count, const xmlChar **fields) {
    epi_xml *element =
        epi_alloc(b->cx, sizeof *element + (size_t)count * sizeof(epi_xml_attribute));
    *element = (epi_xml){.tag = kept(b, tag).copy, .line = b->root ? b->line : line_now(b)};
    for (; count--; fields += FIELDS) {
        if (fields[PREFIX]) continue;
        element->attributes[element->attribute_count++] = (epi_xml_attribute){
            kept(b, fields[NAME]).copy, epi_copy_text(b->cx, (const char *)fields[VALUE],
                                                      (size_t)(fields[VALUE_END] - fields[VALUE]))};
    }
    return element;
}

static void on_start(void *parser, const xmlChar *tag, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int count, int defaulted,
                     const xmlChar **fields) {
    builder *b = builder_of(parser);
    if (++b->depth > EPI_MAX_NESTING)
        refuse(parser, epi_format(b->cx, "elements nest more than %d deep", EPI_MAX_NESTING));
    if (++b->elements > EPI_MAX_XML_ELEMENTS)
        refuse(parser,
               epi_format(b->cx, "the file has more than %d elements", EPI_MAX_XML_ELEMENTS));
    if (is_in_equations(b))
        refuse(parser, epi_format(b->cx, "is </equations> missing before <%s>? If not: %s", tag,
                                  BARE_MARKUP));
    if (b->error) return;
    count -= defaulted;
    if (b->verbatim) {
        if (keeps_markup(b)) spell_start_tag(b, tag, count, fields);
        return;
    }
    epi_xml *element = b->open[b->depth] = *b->tail = new_element(b, tag, count, fields);
    b->tail = &element->children;
    b->line = line_now(b);
    if (!kept(b, tag).is_verbatim) return;
    if (epi_same(element->tag, "equations")) {
        element->children = EPI_NEW(b->cx, epi_xml, 1);
        *element->children = (epi_xml){"source", .line = b->line};
    }
    b->verbatim = element;
    b->verbatim_depth = b->depth;
    b->content.length = 0;
}

static const char *start_of_line(builder *b, int line) {
    for (const char *newline; b->cursor_line < line; b->cursor_line++) {
        newline = memchr(b->cursor, '\n', (size_t)(b->end - b->cursor));
        if (!newline) break;
        b->cursor = newline + 1;
    }
    return b->cursor;
}

static void keep_source(builder *b, epi_xml *source) {
    enum { LONGEST_LINE = 4096 };
    const char *first = start_of_line(b, source->line);
    const char *last = start_of_line(b, line_now(b));
    const size_t rest = b->end - last < LONGEST_LINE ? (size_t)(b->end - last) : LONGEST_LINE;
    const char *newline = memchr(last, '\n', rest);
    if (newline || rest < LONGEST_LINE)
        source->text = epi_copy_text(b->cx, first, (size_t)((newline ? newline : b->end) - first));
}

static void on_end(void *parser, const xmlChar *tag, const xmlChar *prefix, const xmlChar *uri) {
    builder *b = builder_of(parser);
    if (b->error) return;
    const int depth = b->depth--;
    b->line = line_now(b);
    if (b->verbatim && depth > b->verbatim_depth) {
        if (keeps_markup(b)) epi_text_printf(&b->content, "</%s>", tag);
        return;
    }
    if (b->verbatim)
        b->verbatim->text = epi_copy_text(b->cx, epi_text_chars(&b->content), b->content.length);
    if (is_in_equations(b)) keep_source(b, b->verbatim->children);
    b->verbatim = NULL;
    b->tail = &b->open[depth]->next;
}

static void on_text(void *parser, const xmlChar *chars, int length) {
    builder *b = builder_of(parser);
    b->line = line_now(b);
    if (!b->verbatim) return;
    if (b->depth > b->verbatim_depth && keeps_markup(b))
        epi_xml_escape(&b->content, (const char *)chars, (size_t)length);
    else
        epi_text_add(&b->content, (const char *)chars, (size_t)length);
}

/* The lines of equations keep their numbers. */
static void on_comment(void *parser, const xmlChar *text) {
    builder *b = builder_of(parser);
    b->line = line_now(b);
    for (; is_in_equations(b) && *text; text++)
        if (*text == '\n') epi_text_add(&b->content, "\n", 1);
}

static void on_doctype(void *parser, const xmlChar *name, const xmlChar *public_id,
                       const xmlChar *system_id) {
    builder_of(parser)->has_doctype = true;
    xmlSAX2InternalSubset(parser, name, public_id, system_id);
}

static void on_instruction(void *parser, const xmlChar *target, const xmlChar *data) {
    builder *b = builder_of(parser);
    b->line = line_now(b);
    if (b->verbatim && data) epi_text_printf(&b->content, "%s", data);
}

static void on_entity_declaration(void *parser, const xmlChar *name, int type,
                                  const xmlChar *public_id, const xmlChar *system_id,
                                  xmlChar *content) {
    if (type == XML_INTERNAL_GENERAL_ENTITY) {
        xmlSAX2EntityDecl(parser, name, type, public_id, system_id, content);
        return;
    }
    refuse(parser, epi_format(builder_of(parser)->cx,
                              "the XML entity '%s' is an external or parameter entity, and those "
                              "are never read; use <input source=\"...\"/> to include a file",
                              name));
}

static xmlEntity *on_entity_reference(void *parser, const xmlChar *name) {
    enum { COST_OF_REFERENCE = 64 };
    builder *b = builder_of(parser);
    xmlEntity *entity = xmlSAX2GetEntity(parser, name);
    if (entity) b->expansion += (size_t)entity->length + COST_OF_REFERENCE;
    if (b->expansion > EPI_MAX_EXPANSION)
        refuse(parser, epi_format(b->cx, "XML entities expand to more than %d MiB",
                                  EPI_MAX_EXPANSION >> 20));
    if (!entity && !b->verbatim)
        refuse(parser,
               epi_format(b->cx, "the XML entity '&%s;' is not defined; write &amp; for &", name));
    return b->error ? NULL : entity;
}

typedef struct {
    builder *b;
    const char *bytes;
    size_t size;
} parsing;

/* libxml2 would copy a whole block of memory. */
static int read_piece(void *arg, char *buffer, int wanted) {
    parsing *p = arg;
    const size_t size = p->size < (size_t)wanted ? p->size : (size_t)wanted;
    memcpy(buffer, p->bytes, size);
    p->bytes += size;
    p->size -= size;
    return (int)size;
}

/* The limits above replace libxml2's own. The document that it gives has only the entities. */
static void run_parser(void *arg) {
    parsing *p = arg;
    xmlDoc *document = xmlCtxtReadIO(p->b->parser, read_piece, NULL, p, NULL, NULL,
                                     XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_HUGE);
    if (!p->b->error && (!document || !p->b->root || p->b->depth))
        p->b->error = "this is not well-formed XML, or has an encoding that cannot be read; save "
                      "it as UTF-8";
    xmlFreeDoc(document);
}

static void parse(builder *b, const char *bytes, size_t size) {
    xmlInitParser();
    xmlParserCtxt *parser = b->parser = xmlNewParserCtxt();
    if (!parser) epi_raise(b->cx, "out of memory");
    *parser->sax = (xmlSAXHandler){
        .initialized = XML_SAX2_MAGIC,
        .startDocument = xmlSAX2StartDocument,
        .internalSubset = on_doctype,
        .entityDecl = on_entity_declaration,
        .getEntity = on_entity_reference,
        .startElementNs = on_start,
        .endElementNs = on_end,
        .characters = on_text,
        .ignorableWhitespace = on_text,
        .comment = on_comment,
        .processingInstruction = on_instruction,
        .warning = say_nothing,
        .error = on_error,
    };
    parser->_private = b;
    b->tail = &b->root;
    /* libxml2 would print what it cannot decode. Its handler is per thread. */
    const xmlGenericErrorFunc host_handler = xmlGenericError;
    void *host_context = xmlGenericErrorContext;
    xmlSetGenericErrorFunc(NULL, say_nothing);
    const bool finished = epi_try(b->cx, run_parser, &(parsing){b, bytes, size});
    xmlSetGenericErrorFunc(host_context, host_handler);
    xmlFreeParserCtxt(parser);
    if (!finished) epi_reraise(b->cx);
}

epi_xml *epi_xml_parse(epi_ctx *cx, const char *path, const char *bytes, size_t size) {
    const epi_site file = {.name = "", .file = path, .line = 1};
    if (size > EPI_MAX_FILE_BYTES)
        epi_raise_at(cx, EPI_FAULT_MODEL, &file, "the file is larger than %d MiB",
                     EPI_MAX_FILE_BYTES >> 20);
    int blank_lines = 0;
    for (; size && (*bytes == ' ' || (*bytes >= '\t' && *bytes <= '\r')); size--)
        blank_lines += *bytes++ == '\n';
    if (!size) epi_raise_at(cx, EPI_FAULT_MODEL, &file, "the file is empty");
    builder b = {.cx = cx,
                 .site = file,
                 .skipped_lines = blank_lines,
                 .content = {.cx = cx},
                 .cursor = bytes,
                 .end = bytes + size,
                 .cursor_line = 1 + blank_lines};
    parse(&b, bytes, size);
    if (b.error) epi_raise_at(cx, EPI_FAULT_MODEL, &b.site, "%s", b.error);
    b.root->has_doctype = b.has_doctype;
    return b.root;
}

typedef struct {
    epi_ctx *cx;
    const char *path;
    epi_arena bytes;
    epi_xml *root;
} reading;

static void read_file(void *arg) {
    reading *r = arg;
    epi_arena *lasting = epi_use_arena(r->cx, &r->bytes);
    const epi_text bytes = epi_read_bytes(r->cx, r->path, EPI_FILE_SOURCE, EPI_MAX_FILE_BYTES);
    epi_use_arena(r->cx, lasting);
    r->root = epi_xml_parse(r->cx, r->path, bytes.chars, bytes.length);
}

epi_xml *epi_xml_read(epi_ctx *cx, const char *path) {
    reading r = {cx, path};
    const bool done = epi_try(cx, read_file, &r);
    epi_arena_free(&r.bytes);
    if (!done) epi_reraise(cx);
    return r.root;
}

const char *epi_xml_get(const epi_xml *element, const char *name) {
    for (int i = 0; i < element->attribute_count; i++) {
        const epi_xml_attribute *attribute = &element->attributes[i];
        if (*attribute->name == *name && epi_same(attribute->name, name)) return attribute->value;
    }
    return NULL;
}

const epi_xml *epi_xml_child(const epi_xml *element, const char *tag, const char *name) {
    for (const epi_xml *child = element->children; child; child = epi_xml_next(child)) {
        const char *given = epi_same(child->tag, tag) ? epi_xml_get(child, "name") : NULL;
        if (given && epi_same(given, name)) return child;
    }
    return NULL;
}

void epi_xml_escape(epi_text *out, const char *chars, size_t length) {
    static const char special[] = "&<>\"\n\r\t";
    static const char *const escapes[] = {"&amp;", "&lt;",  "&gt;", "&quot;",
                                          "&#10;", "&#13;", "&#9;"};
    for (size_t i = 0; i < length; i++) {
        const char *found = memchr(special, chars[i], sizeof special - 1);
        if (found)
            epi_text_printf(out, "%s", escapes[found - special]);
        else
            epi_text_add(out, &chars[i], 1);
    }
}
