/* Throw-away certificates. */
#pragma once

typedef struct Certificate {
    const char *pem, *key;
    const char *file; /* holds `pem` */
} Certificate;

/* A new self-signed one for 127.0.0.1 and localhost. It is its own CA. */
Certificate certificate_new(void);
