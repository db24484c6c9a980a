#include "base/file.h"
#include "base/text.h"
#include "options.h"
#include "output.h"
#include "progress.h"
#include "support/fixture.h"

PLAIN_SUITE(output);

Test(output, a_message_stays_one_line_of_plain_text) {
    cr_expect_str_eq(printable("a\nb\033[2J\xC2\x9B\xFF é"), "a b [2J " UTF8_REPLACEMENT " é");
    Table table = {0};
    TABLE_ROW(&table, "NAME", "NOTE");
    TABLE_ROW(&table, "ééééé", "x\ny");
    TABLE_ROW(&table, "", "");
    cr_expect_str_eq(table_render(&table), "NAME    NOTE\nééééé   x y\n-       -\n");
}

Test(output, the_live_line_fits_its_terminal) {
    Verdict verdict = {OUTCOME_UNFINISHED, "RollingOut", "ééééé", .done = 1, .total = 3};
    cr_expect_str_eq(progress_line("tapp/web", &verdict, "4s", 80), "tapp/web [###       ] 4s RollingOut: ééééé");
    cr_expect_str_eq(progress_line("tapp/web", &verdict, "4s", 42), "tapp/web [###       ] 4s RollingOut: é...");
    cr_expect_str_eq(progress_line("tapp/web", &verdict, "4s", 1), "");
    verdict.done = 9;
    cr_expect(strstr(progress_line("tapp/web", &verdict, "4s", 80), " [##########] "));
}

Test(output, an_age_is_never_negative) {
    cr_expect_str_eq(age_format(200, 100), "0s");
    cr_expect_str_eq(age_format(1, 1 + 4 * 3600), "4h");
    cr_expect_str_eq(age_format(1, 1 + 72 * 3600), "3d");
}

Test(output, the_manuals_name_every_command_and_flag) {
    static const char *const paths[] = {SOURCE_DIR "/docs/kubectl-watchbill.md",
                                        SOURCE_DIR "/cmd/kubectl-watchbill/kubectl-watchbill.1"};
    ARRAY_EACH(path, paths) {
        char *source = NULL;
        cr_assert_eq(file_read(*path, 1 << 20, &source, NULL, NULL), 0, "%s", *path);
        const char *text = text_replace(source, "\\-", "-");
        ARRAY_EACH(command, commands) {
            cr_expect(strstr(text, command->name), "%s lacks %s", *path, command->name);
            for (const Flag *flag = options_flags(command); flag->name; flag++)
                cr_expect(strstr(text, flag_spelling(flag->name)), "%s lacks %s", *path, flag->name);
        }
    }
}
