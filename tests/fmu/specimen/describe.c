/* describe NAME VERSION: prints a specimen's modelDescription.xml. */
#include "tests/fmu/specimen/specimen.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool has_type(const variable *v, const char *type) {
    return v->type && strcmp(v->type, type) == 0;
}

static void print_interfaces(bool is_old, bool is_plain, double inner_step) {
    const char *able = is_plain ? "false" : "true", *state = is_old ? "state" : "State";
    for (int i = 0; i < 2; i++) {
        printf("<%s modelIdentifier='specimen' canGetAndSetFMU%s='%s' canSerializeFMU%s='%s'",
               i ? "CoSimulation" : "ModelExchange", state, able, state, able);
        if (is_plain) printf(" canBeInstantiatedOnlyOncePerProcess='true'");
        if (i) printf(" canHandleVariableCommunicationStepSize='%s'", able);
        if (!is_old && i) printf(" hasEventMode='%s' mightReturnEarlyFromDoStep='%s'", able, able);
        if (!is_old && i && inner_step) printf(" fixedInternalStepSize='%g'", inner_step);
        if (!is_old && !i) printf(" needsCompletedIntegratorStep='true'");
        puts("/>");
    }
}

static void print_start(const variable *v, bool is_old) {
    if (v->role == LOCAL || v->role == OUTPUT || v->first_source) return;
    if (has_type(v, "String") || has_type(v, "Binary"))
        printf("%s", is_old ? " start='ab'" : "");
    else if (isinf(v->start))
        printf(" start='INF'");
    else
        printf(v->is_array ? " start='%g %g'" : " start='%g'", v->start, v->start);
}

static void print_variable(const specimen *s, int i, bool is_old) {
    static const char *const roles[] = {[LOCAL] = "causality='local'",
                                        [STATE] = "causality='output' initial='exact'",
                                        [OUTPUT] = "causality='output'",
                                        [INPUT] = "causality='input'",
                                        [FIXED] = "causality='parameter' variability='fixed'",
                                        [TUNABLE] = "causality='parameter' variability='tunable'",
                                        [STRUCTURAL] =
                                            "causality='structuralParameter' variability='fixed'"};
    const variable *v = &s->variables[i];
    const char *tag = is_old ? "ScalarVariable" : v->type ? v->type : "Float64";
    printf("<%s name='%s' valueReference='%d' %s%s", tag, v->name, i,
           roles[v->first_source ? OUTPUT : v->role],
           v->type && v->role <= INPUT ? " variability='discrete'" : "");
    if (is_old) printf("><%s", specimen_old_type(v));
    if (has_type(v, "Enumeration")) printf(" declaredType='Option'");
    if (i >= s->states && i < 2 * s->states) printf(" derivative='%d'", i - s->states + is_old);
    if (v->extras) printf(" %s", v->extras);
    print_start(v, is_old);
    printf(is_old ? "/>" : ">");
    if (v->is_array) printf("<Dimension valueReference='%d'/>", s->length);
    if (!is_old && v->role == INPUT && (has_type(v, "String") || has_type(v, "Binary")))
        printf("<Start value='%s'/>", has_type(v, "String") ? "ab" : "6162");
    if (!is_old) printf("<Alias name='also.%s'/>", v->name);
    printf("</%s>\n", tag);
}

static void print_structure(const specimen *s, int count, bool is_old) {
    puts(is_old ? "<ModelStructure><Outputs>" : "<ModelStructure>");
    for (int i = 0; i < count; i++) {
        const variable *v = &s->variables[i];
        if (v->role != STATE && v->role != OUTPUT) continue;
        printf("<%s='%d' dependencies='", is_old ? "Unknown index" : "Output valueReference",
               i + is_old);
        if (v->source) printf("%d", v->source + is_old);
        puts("'/>");
    }
    if (is_old) puts("</Outputs><Derivatives>");
    for (int i = s->states; i < 2 * s->states; i++)
        printf("<%s='%d'/>\n",
               is_old ? "Unknown index" : "ContinuousStateDerivative valueReference", i + is_old);
    if (!is_old && s->indicator) puts("<EventIndicator valueReference='0'/>");
    if (is_old) puts("</Derivatives><InitialUnknowns>");
    for (int i = 0; i < count; i++)
        if (s->variables[i].first_source)
            printf("<%s='%d' dependencies='%d'/>\n",
                   is_old ? "Unknown index" : "InitialUnknown valueReference", i + is_old,
                   s->variables[i].first_source + is_old);
    puts(is_old ? "</InitialUnknowns></ModelStructure>" : "</ModelStructure>");
}

int main(int argc, char **argv) {
    const specimen *s = argc == 3 ? specimen_named(argv[1]) : NULL;
    if (!s) return 2;
    const bool is_old = argv[2][0] == '2';
    puts("<?xml version='1.0' encoding='UTF-8'?>");
    printf("<fmiModelDescription fmiVersion='%s.0' modelName='%s' %s='%s'", argv[2], s->name,
           is_old ? "guid" : "instantiationToken", argv[1]);
    if (is_old) printf(" numberOfEventIndicators='%d'", s->indicator != NULL);
    puts(">");
    print_interfaces(is_old, specimen_is_plain(argv[1]),
                     strstr(argv[1], "-secret") ? 0 : s->inner_step);
    puts("<LogCategories><Category name='logEvents'/><Category "
         "name='logStatusError'/></LogCategories>");
    printf("<TypeDefinitions>%s<Item name='one' value='1'/><Item name='two' value='2'/>%s"
           "</TypeDefinitions>\n",
           is_old ? "<SimpleType name='Option'><Enumeration>" : "<EnumerationType name='Option'>",
           is_old ? "</Enumeration></SimpleType>" : "</EnumerationType>");
    printf("<DefaultExperiment startTime='0' %s/>\n<ModelVariables>\n",
           s->experiment ? s->experiment : "stopTime='2' stepSize='0.25'");
    int count = 0;
    while (s->variables[count].name && (!is_old || specimen_old_type(&s->variables[count])))
        print_variable(s, count++, is_old);
    puts("</ModelVariables>");
    print_structure(s, count, is_old);
    puts("</fmiModelDescription>");
    return 0;
}
