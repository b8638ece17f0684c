/* What files saved by Ptolemy II hold that must be renamed, dropped or filled in. */
#include "kernel/moml/loader.h"

static const char ptolemy[] = "ptolemy.";

/* The name within the package `ptolemy`, or "". */
static const char *in_ptolemy(const char *class_name) {
    return class_name && epi_starts_with(class_name, ptolemy) ? class_name + strlen(ptolemy) : "";
}

const char *epi_renamed_class(const char *class_name) {
    static const char *const renamed[][2] = {
        {"domains.de.lib.Sampler", "ptolemy.domains.de.lib.MostRecent"},
        {"domains.de.lib.SingleEvent", "ptolemy.actor.lib.SingleEvent"},
        {"actor.lib.GetCurrentMicrostep", "ptolemy.actor.lib.CurrentMicrostep"},
        {"actor.lib.MonitorValue", "ptolemy.actor.lib.gui.MonitorValue"},
        {"actor.hoc.MultiInstanceComposite", "ptolemy.actor.lib.hoc.MultiInstanceComposite"},
        {"domains.sr.lib.Default", "ptolemy.actor.lib.Default"},
        {"domains.sr.lib.Latch", "ptolemy.domains.sr.lib.Current"},
        {"domains.sr.lib.NonStrictDisplay", "ptolemy.domains.sr.lib.gui.NonStrictDisplay"},
        {"domains.fsm.kernel.FSMActor", EPI_MODAL "kernel.FSMActor"},
        {"domains.fsm.kernel.FSMDirector", EPI_MODAL "kernel.FSMDirector"},
        {"domains.fsm.kernel.State", EPI_MODAL "kernel.State"},
        {"domains.fsm.kernel.Transition", EPI_MODAL "kernel.Transition"},
        {"domains.fsm.kernel.CommitActionsAttribute", EPI_MODAL "kernel.CommitActionsAttribute"},
        {"domains.fsm.kernel.OutputActionsAttribute", EPI_MODAL "kernel.OutputActionsAttribute"},
        {"domains.fsm.modal.ModalController", EPI_MODAL "modal.ModalController"},
        {"domains.fsm.modal.ModalModel", EPI_MODAL "modal.ModalModel"},
        {"domains.fsm.modal.ModalPort", EPI_MODAL "modal.ModalPort"},
        {"domains.fsm.modal.Refinement", EPI_MODAL "modal.Refinement"},
        {"domains.fsm.modal.RefinementPort", EPI_MODAL "modal.RefinementPort"},
        {"domains.sdf.kernel.SDFIOPort", "ptolemy.actor.TypedIOPort"},
        {"moml.SharedParameter", "ptolemy.actor.parameters.SharedParameter"},
        {"kernel.util.VersionAttribute", "ptolemy.kernel.attributes.VersionAttribute"},
        {"moml.Location", "ptolemy.kernel.util.Location"},
    };
    const char *name = in_ptolemy(class_name);
    for (int i = 0; *name && i < EPI_COUNT(renamed); i++)
        if (*name == *renamed[i][0] && epi_same(name, renamed[i][0])) return renamed[i][1];
    return class_name;
}

static bool is_dropped_class(const char *name) {
    if (epi_starts_with(name, "vergil.") || epi_starts_with(name, "actor.gui."))
        return !epi_is_among(epi_last_part(name), "PtolemyPreferences TextAttribute");
    return strstr(name, "Scheduler") || strstr(name, "$WidthDependentParameter") ||
           epi_is_among(name, "domains.de.kernel.DEIOPort data.expr.NotEditableParameter "
                              "kernel.util.RelativeLocation moml.LibraryAttribute "
                              "kernel.util.SingletonConfigurableAttribute moml.Documentation "
                              "moml.unit.UnitAttribute domains.fsm.kernel.FSMTransitionParameter");
}

static bool is_stale_rate(const epi_node *actor, const char *name) {
    return epi_is_among(name, "tokenConsumptionRate tokenProductionRate tokenInitProduction "
                              "tokenInitConsumption") &&
           epi_starts_with(in_ptolemy(epi_class_name(actor)), "domains.sdf.lib.") &&
           epi_is_among(epi_last_part(epi_class_name(actor)),
                        "ArrayToSequence Chop CountTrues DoubleToMatrix DownSample FFT FIR IFFT "
                        "MatrixToDouble MatrixToSequence Repeat SampleDelay SequenceToArray "
                        "SequenceToMatrix UpSample");
}

static bool is_dropped_property(const epi_node *parent, const char *name, const char *class_name,
                                const char *text) {
    if (*name == '_')
        return epi_is_among(name, "_hide _hideName _showName _cardinal _icon") ||
               epi_starts_with(name, "_vergil") ||
               (epi_same(name, "_Director") && epi_is_modal(parent));
    if (parent->kind == EPI_PORT) return is_stale_rate(epi_node_parent(parent), name);
    if (parent->kind == EPI_RELATION) return epi_same(name, "relationList");
    if (text && epi_same(name, "stopTime"))
        return class_name && epi_same(class_name, EPI_PARAMETER_CLASS) &&
               epi_is_among(text, "MaxDouble 1.7976931348623E308 1.797693134862316E308 "
                                  "1.7976931348623157E308");
    return text && epi_same(name, "directorClass") &&
           epi_same(text, "ptolemy.domains.fsm.kernel.HSDirector");
}

const char *epi_renamed_member(const epi_node *parent, epi_node_kind kind, const char *name,
                               const char *class_name, const char *text) {
    static const struct {
        const char *old, *current, *owners;
    } renamed[] = {
        {"defaultDelay", "delay", "VariableDelay"},
        {"newServiceTime", "serviceTime", "Server"},
        {"real", "x", "ComplexToCartesian CartesianToComplex"},
        {"imag", "y", "ComplexToCartesian CartesianToComplex"},
    };
    if (kind == EPI_ENTITY || kind == EPI_RELATION) return name;
    if (class_name && is_dropped_class(in_ptolemy(class_name))) return NULL;
    if (kind == EPI_PROPERTY && is_dropped_property(parent, name, class_name, text)) return NULL;
    for (int i = 0; i < EPI_COUNT(renamed) && epi_def_of(parent); i++)
        if (epi_same(name, renamed[i].old) &&
            epi_is_among(epi_last_part(epi_class_name(parent)), renamed[i].owners))
            return renamed[i].current;
    return name;
}

/* Before widths were inferred, a relation had one channel unless its width was 0. Those
 * that join a modal model's ports to their mirrors were always inferred. */
static void imply_width(epi_loader *loader, epi_node *relation, const epi_xml *element) {
    const char *version = loader->now.document->version;
    if (!version || epi_compare_versions(version, "7.2.devel") >= 0) return;
    const char *width = epi_node_text(relation, "width");
    if (!width && !epi_is_modal(epi_node_parent(relation)))
        epi_add_property(loader, relation, "width", NULL, "1");
    else if (width && epi_same(width, "0") && epi_xml_child(element, "property", "width"))
        epi_add_property(loader, relation, "width", NULL, "-1");
}

void epi_imply_defaults(epi_loader *loader, epi_node *node, const epi_xml *element) {
    if (node->kind == EPI_RELATION && !epi_def_of(node)) imply_width(loader, node, element);
    if (node->kind != EPI_PROPERTY) return;
    if (node->text && epi_same(node->site.name, "_createdBy"))
        loader->now.document->version = node->text;
    const char *class_name = epi_def_of(node) ? epi_xml_get(element, "class") : NULL;
    if (class_name && epi_same(class_name, EPI_SDF_CLASS) && !epi_xml_get(element, "iterations") &&
        !epi_xml_child(element, "property", "iterations"))
        epi_add_property(loader, node, "iterations", NULL, "0");
}

bool epi_only_draws(const char *class_name) {
    const char *name = in_ptolemy(class_name);
    return epi_starts_with(name, "domains.gr.") || epi_starts_with(name, "vergil.") ||
           epi_starts_with(name, "actor.gui.") ||
           epi_is_among(name, "domains.de.lib.EventButton domains.sr.lib.ButtonTime "
                              "actor.lib.gui.ArrowKeySensor");
}

void epi_warn_of_graphics(epi_loader *loader) {
    if (!loader->warned_of_graphics)
        epi_warn(loader->cx, NULL,
                 "graphics are not shown: animation is skipped, sliders keep their saved values "
                 "and buttons are never pressed");
    loader->warned_of_graphics = true;
}
