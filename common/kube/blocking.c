/* The client's blocking calls. Each is a batch: the loop leaves replies in a mailbox, and the caller collects them. */
#include "kube/call.h"

#include "base/text.h"
#include <utlist.h>

enum { PAGE_SIZE = 500 };

typedef struct Ticket {
    struct KubeMailbox *mailbox;
    void *tag;
    Arena arena;
    KubeRequest write; /* its names, for kube_report_writes; no kind if it is no write */
    Kind kind;
    int result;
    KubeReply reply;
    Error error;
    struct Ticket *prev, *next;
} Ticket;

struct KubeMailbox {
    pthread_mutex_t lock;
    pthread_cond_t arrived;
    Ticket *done;
};

static _Thread_local KubeWriteFn *report_write;
static _Thread_local void *report_context;

void kube_report_writes(KubeWriteFn *fn, void *context) {
    report_write = fn;
    report_context = context;
}

static void deliver(Ticket *ticket) {
    struct KubeMailbox *mailbox = ticket->mailbox;
    LOCK(&mailbox->lock);
    DL_APPEND(mailbox->done, ticket);
    pthread_cond_signal(&mailbox->arrived);
}

static void on_done(void *context, int result, const KubeReply *reply, const Error *err) {
    Ticket *ticket = context;
    ARENA_USE(&ticket->arena);
    ticket->result = result;
    ticket->reply = *reply;
    if (reply->body.start)
        ticket->reply.body.start = arena_copy(reply->body.start, reply->body.size);
    if (result < 0)
        ticket->error = *err;
    deliver(ticket);
}

static void note_write(Ticket *ticket, const KubeRequest *request) {
    ARENA_USE(&ticket->arena);
    const Kind *kind = request->kind;
    ticket->kind =
        (Kind){arena_strdup(kind->api_version), arena_strdup(kind->name), arena_strdup(kind->plural), kind->namespaced};
    ticket->write = (KubeRequest){.verb = request->verb,
                                  .kind = &ticket->kind,
                                  .namespace = kind->namespaced ? arena_strdup(request->namespace) : NULL,
                                  .name = arena_strdup(kube_request_name(request)),
                                  .subresource = arena_strdup(request->subresource),
                                  .uid = arena_strdup(request->uid)};
}

void kube_batch_send(KubeBatch *batch, const KubeRequest *request, void *tag) {
    if (batch->in_flight++ == 0) {
        batch->mailbox = heap_alloc(sizeof *batch->mailbox);
        pthread_mutex_init(&batch->mailbox->lock, NULL);
        pthread_cond_init(&batch->mailbox->arrived, NULL);
    }
    Ticket *ticket = heap_alloc(sizeof *ticket);
    ticket->mailbox = batch->mailbox;
    ticket->tag = tag;
    if (report_write && request->kind && kube_request_writes(request))
        note_write(ticket, request);
    kube_submit(batch->kube, request,
                &(KubeHandler){.done = on_done, .context = ticket, .guard = caller_current()->guard});
}

static Ticket *await_ticket(const KubeBatch *batch) {
    AUTO(caller_end_wait) UNUSED bool waits = kube_is_foreign(batch->kube) && caller_begin_wait();
    struct KubeMailbox *mailbox = batch->mailbox;
    LOCK(&mailbox->lock);
    while (!mailbox->done)
        pthread_cond_wait(&mailbox->arrived, &mailbox->lock);
    Ticket *ticket = mailbox->done;
    DL_DELETE(mailbox->done, ticket);
    return ticket;
}

int kube_batch_collect(KubeBatch *batch, void **tag, KubeReply *reply, Error *err) {
    Ticket *ticket = await_ticket(batch);
    if (--batch->in_flight == 0) {
        pthread_cond_destroy(&batch->mailbox->arrived);
        pthread_mutex_destroy(&batch->mailbox->lock);
        free(batch->mailbox);
        batch->mailbox = NULL;
    }
    int result = ticket->result;
    if (ticket->write.kind && report_write)
        report_write(report_context, batch->kube, &ticket->write, result, &ticket->reply);
    if (tag)
        *tag = ticket->tag;
    if (reply) {
        *reply = ticket->reply;
        if (reply->body.start)
            reply->body.start = arena_copy(reply->body.start, reply->body.size);
    }
    if (result < 0 && err)
        *err = ticket->error;
    arena_release(&ticket->arena);
    free(ticket);
    return result;
}

int kube_call(Kube *kube, const KubeRequest *request, KubeReply *reply, Error *err) {
    KubeBatch batch = {.kube = kube};
    kube_batch_send(&batch, request, NULL);
    return kube_batch_collect(&batch, NULL, reply, err);
}

int kube_fetch(Kube *kube, const KubeRequest *request, cJSON **object, Error *err) {
    if (!object)
        return kube_call(kube, request, NULL, err);
    *object = NULL;
    KubeReply reply;
    int r = kube_call(kube, request, &reply, err);
    if (r < 0)
        return r;
    r = json_parse(reply.body.start, reply.body.size, object, err);
    return r < 0 ? error_wrap(err, r, "%s: the reply is not JSON", kube_request_describe(request)) : 0;
}

int kube_get(Kube *kube, const Kind *kind, const char *namespace, const char *name, cJSON **object, Error *err) {
    return kube_fetch(kube, &(KubeRequest){.kind = kind, .namespace = namespace, .name = name ? name : ""}, object,
                      err);
}

/* Visits one page, and replaces `token` with that of the next. `visit` runs in the caller's arena. */
static int visit_page(Kube *kube, KubeRequest request, Buf *token, int (*visit)(void *, JsonText, Error *),
                      void *context, Error *err) {
    AUTO(arena_release) Arena page = {0};
    JsonText items;
    {
        ARENA_USE(&page);
        request.query = arena_printf("limit=%d%s%s%s%s", PAGE_SIZE, token->size ? "&continue=" : "",
                                     url_escape(buf_text(token)), request.query ? "&" : "", text_or(request.query, ""));
        KubeReply reply;
        int r = kube_call(kube, &request, &reply, err);
        if (r < 0)
            return r;
        items = scan_member(reply.body, "items");
        if (!items.start)
            return error_set(err, -EBADMSG, "%s: the reply is not a list", kube_request_describe(&request));
        buf_release(token);
        buf_puts(token, text_or(scan_string(scan_path(reply.body, "metadata.continue")), ""));
    }
    SCAN_EACH(item, items) {
        int r = visit(context, item.value, err);
        if (r < 0)
            return r;
    }
    return 0;
}

int kube_list_each(Kube *kube, const KubeRequest *request, int (*visit)(void *context, JsonText item, Error *err),
                   void *context, Error *err) {
    AUTO(buf_release) Buf token = {0};
    int r;
    do
        r = visit_page(kube, *request, &token, visit, context, err);
    while (r >= 0 && token.size > 0);
    return r;
}

static int append_item(void *array, JsonText item, Error *err) {
    cJSON *object;
    int r = json_parse(item.start, item.size, &object, err);
    if (r < 0)
        return error_wrap(err, r, "read the listed object %s",
                          text_or(scan_string(scan_path(item, "metadata.name")), "?"));
    cJSON_AddItemToArray(array, object);
    return 0;
}

int kube_list(Kube *kube, const KubeRequest *request, cJSON **items, Error *err) {
    cJSON *array = cJSON_CreateArray();
    int r = kube_list_each(kube, request, append_item, array, err);
    if (items)
        *items = r < 0 ? NULL : array;
    return r;
}
