/* What is masked in commands, and what must stay as it is. */
#include "common/base/alloc.h"
#include "tool/result/secrets.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* In a case, `#` separates words, and a secret stands between two `%`. */
static char *spelled(const char *pattern, bool is_masked)
{
    char *text = alloc_array(2 * strlen(pattern) + 1, 1), *out = text;
    bool is_inside = false;

    for (; *pattern; pattern++) {
        is_inside ^= *pattern == '%';
        if (*pattern == '%' && is_inside && is_masked)
            out = stpcpy(out, SECRET_MASK);
        else if (*pattern != '%' && !(is_inside && is_masked))
            *out++ = *pattern;
    }
    return text;
}

static void check(const char *const *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct secrets secrets = secrets_of_environment();
        char *given = spelled(cases[i], false), *expected = spelled(cases[i], true), *rest = given;
        const char *words[32] = {0};
        char found[512] = "", *out = found;

        for (size_t k = 0; rest; k++)
            words[k] = strsep(&rest, "#");
        for (char **word = secrets_mask_words(&secrets, words); *word; word++)
            out += sprintf(out, "%s%s", out > found ? "#" : "", *word);
        assert_string_equal(found, expected);
        secrets_free(&secrets);
        free(given);
        free(expected);
    }
}

static void secrets_are_masked(void **state)
{
    static const char *const cases[] = {
        "app#--password=%a b&c%#--password#%x%#-passwd#%y%#in.dat",
        "app#--api-key#%k1%#--authToken=%t1%#--client_secret=%s%#--password#%-dash%",
        "env#PGPASSWORD=%a b%#AWS_SECRET_ACCESS_KEY=%x/y=%#STRIPE_KEY=%sk%#MYSQL_PWD=%p%#app",
        "java#-Dspring.datasource.password=%p%#-jar#a.jar",
        "psql#postgres://me:%p@ss%@db:5432/x#redis://:%a/b%@h",
        "git#clone#https://%ghp_0123456789abcdefghij%@h/r",
        "curl#https://h/v1?user=me&token=%abc%&page=2#-u#me:%pw%#-H#Authorization: %Bearer x%",
        "curl#-d#{\"user\": \"me\", \"password\": \"%a b%\"}#--header=X-Api-Key:%k%",
        "psql#host=db password=%pw% user=me",
        "app#Server=db;Pwd=%a b%;User Id=me#-o#user=me,password=%pw%,ro",
        "app#Server=db;User Id=me;Password=%pw%;Pooling=no",
        "sh#-c#app \\\n --password \\\n %pw% --token\\\n %t% --secret \\\n%s% in\\\n",
        "app#me:%p@w%@tcp(db:3306)/shop#--dsn=me:%pw%@unix(/run/s)/shop#me:%pw%@/shop",
        "sh#-c#app 'me:%pw%@tcp(db)/shop' in",
        "app#https://h/x?key=%k%&page=2#https://h/x?page=2&sig=%s%",
        "app#--vault-secret-id#%s%#--proxy-user#me:%pw%#--proxy-user=me:%pw%#--proxy#me:%pw%@h:80",
        "curl#-u#me:%pw%#-U#me:%other%#h",
        "mysql#-uroot#-p%pw%#shop",
        "sshpass#-p#%pw%#ssh#-p#2222#host",
        "redis-server#--requirepass#%pw%",
        "openssl#enc#-pass#%pass:pw%",
        "sh#-c#TOKEN=%abc% ./app --password '%a b%' | tee log; ./app --secret=\"%c d%\"&&true",
        "bash#-lc#ssh host \"cd a; PASSWORD=%pw% app --token %t%\" in",
        "sh#-c#sh -c 'TOKEN=%abc% ./app --api-key \"%k k%\"'",
        "sh#-c#app --password='%$ecret%' 'http://me:%pw%@h/' \"--token=%a b%\"",
        "python3#-c#connect(host='db', password='%pw%')",
        "env#TOKEN=%hunter22%#sh#-c#echo x%hunter22%x",
        "app#%from-environment%#--x=a%from-environment%b#-k#%qrs7%#aqrs7",
    };

    (void)state;
    check(cases, COUNT_OF(cases));
}

static void ordinary_commands_stay(void **state)
{
    static const char *const cases[] = {
        "sort#--key=2,2#--key#3#-u#a:b.txt.not#-k1",
        "ffmpeg#-pass#1#-passlogfile#log#--two-pass#in.mp4#-af#lowpass=f=300",
        "llm#--max-tokens#512#--max-token=4096#--tokenizer=bpe#--token-file#t#--stop-tokens#end",
        "app#--password-file=pw.txt#--password-stdin#in#--no-password#db#--password#-v",
        "env#PWD=/nowhere#SSH_AUTH_SOCK=/run/s#TOKENIZERS_PARALLELISM=x#USE_AUTH=true#KEY=v#app",
        "git#log#--author=me#ssh://git@host:22/r.git#http://h:8080/a@b#git@host:r.git",
        "opt#-passes=inline#--bypass#x#--keep-going#--keyboard=us#--passive#y",
        "sh#-c#./app --password=\"$DB_PASSWORD\" --token $T TOKEN=${T} SECRET=$(cat f); mkdir -p a",
        "sh#-c#curl -H \"Authorization: Bearer $T\" http://me:$PW@h/",
        "scp#a#user@host:path#host:/mnt/@/home#host:a@b#git@host:repo",
        "docker#run#--user#app:app#--proxy#host:3128#image:tag@sha256:0a#http://h/?sort_key=name",
        "mysql#-p#shop",
        "gcc#mysql.c#-o#mysql#-pthread",
        "docker#run#-u#1000:1000#-p#80:80#image",
        "python3#-c#if token==3: print('it\\'s')",
        "./bench#--filter=Token::parse#--credentials#/",
        "qrs7#1#true#/",
        "sh#-c#echo it's \\",
        "app##=#:#://#\"#'#-",
    };

    (void)state;
    check(cases, COUNT_OF(cases));
}

int main(void)
{
    static char *environment[] = {"DB_PASSWORD=from-environment",
                                  "MY_TOKEN=qrs7",
                                  "SECRET=1",
                                  "USE_TOKEN=true",
                                  "APP_CREDENTIALS=/",
                                  "BROKEN",
                                  NULL};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(secrets_are_masked),
        cmocka_unit_test(ordinary_commands_stay),
    };

    /* Any other variable of the caller's could be taken for a secret. */
    const char *style = getenv("CMOCKA_MESSAGE_OUTPUT");
    environ = environment;
    if (style)
        setenv("CMOCKA_MESSAGE_OUTPUT", style, 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
