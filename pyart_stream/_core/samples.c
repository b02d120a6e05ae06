/* The shortcut for one sample. In Python, the lock, the labels and the conversion cost
 * as much as learning. This does all three, and calls the functions whose addresses cffi gives it.
 * Whatever is unusual, an error too, it leaves undone, and returns NotImplemented. */
#include <Python.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#define MOST_RANKS 8 /* as in the core */

typedef int weigher(void *session, const char *row, uint8_t ranks, size_t n_classes, uint16_t *ids,
                    double *shares);

typedef struct {
    void *session;
    int (*predict)(void *session, const char *row);
    int (*learn)(void *session, const char *row, uint16_t label);
    weigher *weigh;
    PyObject *words;           /* borrowed from the tuple below, */
    const char *lists_numbers; /* as is this flag for each column */
    bool heeds_lists;          /* in the call under way */
    Py_ssize_t n;
    double row[]; /* and after it the names, borrowed too */
} binding;

/* A shortcut's `self` is a tuple of these. The binding lies in a bytearray. */
enum { BINDING, NAMES, PLACES, WORDS, LISTS, IDS, LABELS };
#define PART(self, part) PyTuple_GetItem(self, part)

static PyObject *ndarray, *float64, *fromkeys, *acquire, *release; /* of an RLock */
static PyObject *dtype, *ndim, *tobytes, *tolist;

static bool must_be_listed(const binding *bound, Py_ssize_t column, PyObject *item) {
    if (!bound->heeds_lists || !bound->lists_numbers[column] || item == Py_None) return false;
    return !PyFloat_Check(item) || !isnan(PyFloat_AsDouble(item));
}

static bool read_value(binding *bound, Py_ssize_t column, PyObject *item) {
    if (PyFloat_CheckExact(item) && !(bound->heeds_lists && bound->lists_numbers[column])) {
        bound->row[column] = PyFloat_AsDouble(item);
        return true;
    }
    if (PyUnicode_CheckExact(item) || must_be_listed(bound, column, item))
        item = PyDict_GetItem(PyTuple_GetItem(bound->words, column), item);
    if (!item) return false;
    double *value = &bound->row[column];
    Py_INCREF(item); /* its __float__ may take it out of the sample */
    *value = item == Py_None           ? Py_NAN
             : PyLong_CheckExact(item) ? PyLong_AsDouble(item)
                                       : PyFloat_AsDouble(item);
    Py_DECREF(item);
    return *value != -1.0 || !PyErr_Occurred();
}

static bool read_sequence(binding *bound, PyObject *sample) {
    const bool is_list = PyList_CheckExact(sample);
    if (!is_list && !PyTuple_CheckExact(sample)) return false;
    for (Py_ssize_t i = 0; i < bound->n; i++) {
        if (Py_SIZE(sample) != bound->n) return false;
        PyObject *item = is_list ? PyList_GetItem(sample, i) : PyTuple_GetItem(sample, i);
        if (!read_value(bound, i, item)) return false;
    }
    return true;
}

static bool read_dict(binding *bound, PyObject *sample, PyObject *names, PyObject *places) {
    if (Py_SIZE(names) != bound->n) return false;
    for (Py_ssize_t i = 0; i < bound->n; i++) bound->row[i] = Py_NAN;
    PyObject *key, *item, *const *expected = (PyObject **)(bound->row + bound->n);
    for (Py_ssize_t cursor = 0, at = 0; PyDict_Next(sample, &cursor, &key, &item); at++) {
        if (at == bound->n || key != expected[at]) {
            if (!PyUnicode_CheckExact(key) && !PyLong_CheckExact(key)) return false;
            PyObject *place = PyDict_GetItem(places, key);
            if (!place) return false;
            if (place == Py_None) {
                at--;
                continue;
            }
            at = PyLong_AsSsize_t(place);
        }
        if (!read_value(bound, at, item)) return false;
    }
    return true;
}

static bool read_array(binding *bound, PyObject *sample) {
    PyObject *kind = PyObject_GetAttr(sample, dtype), *depth = PyObject_GetAttr(sample, ndim);
    const long axes = depth ? PyLong_AsLong(depth) : 0;
    const bool doubles = kind == float64 &&
                         !(bound->heeds_lists && memchr(bound->lists_numbers, 1, (size_t)bound->n));
    /* A sensor's row, which belongs to no model, may come as a block of one. */
    const bool flat =
        axes == 1 || (axes == 2 && doubles && !bound->session && PyObject_Length(sample) == 1);
    PyObject *copy =
        flat ? PyObject_CallMethodObjArgs(sample, doubles ? tobytes : tolist, NULL) : NULL;
    const bool read =
        copy && (doubles ? Py_SIZE(copy) == 8 * bound->n : read_sequence(bound, copy));
    if (read && doubles) memcpy(bound->row, PyBytes_AsString(copy), 8 * (size_t)bound->n);
    Py_XDECREF(kind);
    Py_XDECREF(depth);
    Py_XDECREF(copy);
    return read;
}

/* Items are borrowed from a sample, and without a GIL another thread could drop them meanwhile. */
static PyObject *snapshot(PyObject *sample) {
#ifdef Py_GIL_DISABLED
    if (PyDict_CheckExact(sample)) return PyDict_Copy(sample);
    if (PyList_CheckExact(sample)) return PyList_AsTuple(sample);
#endif
    return Py_NewRef(sample);
}

static binding *read_sample(PyObject *self, PyObject *sample, bool heeds_lists) {
    binding *bound = (binding *)PyByteArray_AsString(PART(self, BINDING));
    bound->heeds_lists = heeds_lists;
    if (!(sample = snapshot(sample))) return NULL;
    const bool read = PyDict_CheckExact(sample)
                          ? read_dict(bound, sample, PART(self, NAMES), PART(self, PLACES))
                      : (PyObject *)Py_TYPE(sample) == ndarray ? read_array(bound, sample)
                                                               : read_sequence(bound, sample);
    Py_DECREF(sample);
    return read ? bound : NULL;
}

/* These three return a new reference, or null. */
static PyObject *predict(PyObject *self, PyObject *const *arguments) {
    binding *bound = read_sample(self, arguments[0], false);
    const int id =
        bound && bound->session ? bound->predict(bound->session, (const char *)bound->row) : -1;
    if (id < 0) return NULL;
    return Py_XNewRef(id == UINT16_MAX ? Py_None : PyList_GetItem(PART(self, LABELS), id));
}

static bool set_share(PyObject *shares, PyObject *label, double value) {
    PyObject *share = label ? PyFloat_FromDouble(value) : NULL;
    const bool set = share && PyDict_SetItem(shares, label, share) == 0;
    Py_XDECREF(share);
    return set;
}

/* Takes a sample, the number of ranks, and a function that gives the classes as a dict. */
static PyObject *weigh(PyObject *self, PyObject *const *arguments) {
    binding *bound = read_sample(self, arguments[0], false);
    PyObject *classes = bound && bound->session ? PyObject_CallNoArgs(arguments[2]) : NULL;
    if (!classes) return NULL;
    uint16_t ids[MOST_RANKS];
    double values[MOST_RANKS + 1];
    const int ranked =
        bound->weigh(bound->session, (const char *)bound->row, (uint8_t)PyLong_AsLong(arguments[1]),
                     (size_t)PyDict_Size(classes), ids, values);
    PyObject *rest = ranked ? PyFloat_FromDouble(values[ranked]) : NULL;
    PyObject *shares = rest ? PyObject_CallFunctionObjArgs(fromkeys, classes, rest, NULL) : NULL;
    bool whole = shares != NULL;
    for (int k = 0; whole && k < ranked; k++)
        whole = set_share(shares, PyList_GetItem(PART(self, LABELS), ids[k]), values[k]);
    Py_XDECREF(rest);
    Py_DECREF(classes);
    if (!whole) Py_CLEAR(shares);
    return shares;
}

static PyObject *learn(PyObject *self, PyObject *const *arguments) {
    binding *bound = read_sample(self, arguments[0], true);
    PyObject *id = bound && bound->session ? PyDict_GetItem(PART(self, IDS), arguments[1]) : NULL;
    if (!id) return NULL;
    const int news =
        bound->learn(bound->session, (const char *)bound->row, (uint16_t)PyLong_AsLong(id));
    return news < 0 ? NULL : PyBool_FromLong(news);
}

static bool call_on(PyObject *method, PyObject *lock) {
    PyObject *result = PyObject_CallFunctionObjArgs(method, lock, NULL);
    Py_XDECREF(result);
    return result != NULL;
}

static PyObject *under_lock(PyObject *(*job)(PyObject *, PyObject *const *), PyObject *self,
                            PyObject *const *arguments) {
    if (!call_on(acquire, arguments[0])) return NULL;
    PyObject *result = job(self, arguments + 1), *kind, *error, *trace;
    if (!result && PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_Exception)) PyErr_Clear();
    if (!result) result = Py_NewRef(Py_NotImplemented);
    PyErr_Fetch(&kind, &error, &trace); /* Ctrl-C, in a value's own __float__ */
    const bool released = call_on(release, arguments[0]);
    if (kind) PyErr_Restore(kind, error, trace);
    if (kind || !released) Py_CLEAR(result);
    return result;
}

static PyObject *predict_one(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
    if (count != 2) return PyErr_Format(PyExc_TypeError, "expected a lock and a sample");
    return under_lock(predict, self, arguments);
}

static PyObject *learn_one(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
    if (count != 3) return PyErr_Format(PyExc_TypeError, "expected a lock, a sample and a label");
    return under_lock(learn, self, arguments);
}

static PyObject *weigh_one(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
    if (count != 4) return PyErr_Format(PyExc_TypeError, "expected four arguments");
    return under_lock(weigh, self, arguments);
}

/* The caller holds the lock. */
static PyObject *pack(PyObject *self, PyObject *sample) {
    const binding *bound = read_sample(self, sample, true);
    bool usual = bound != NULL;
    for (Py_ssize_t i = 0; usual && i < bound->n; i++) usual = !isinf(bound->row[i]);
    if (usual) return PyBytes_FromStringAndSize((const char *)bound->row, 8 * bound->n);
    if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception)) return NULL;
    PyErr_Clear();
    return Py_NewRef(Py_NotImplemented); /* the Py_RETURN macros of 3.12 count no reference */
}

static PyMethodDef shortcuts[] = {
    {"predict_one", (PyCFunction)(void (*)(void))predict_one, METH_FASTCALL, NULL},
    {"pack", pack, METH_O, NULL},
    {"learn_one", (PyCFunction)(void (*)(void))learn_one, METH_FASTCALL, NULL},
    {"weigh_one", (PyCFunction)(void (*)(void))weigh_one, METH_FASTCALL, NULL},
};

static PyObject *bind(PyObject *module, PyObject *arguments) {
    (void)module;
    unsigned long long session, predicting, learning, weighing;
    PyObject *names, *places, *words, *lists, *ids, *labels;
    if (!PyArg_ParseTuple(arguments, "KKKKO!O!O!O!O!O!", &session, &predicting, &learning,
                          &weighing, &PyTuple_Type, &names, &PyDict_Type, &places, &PyTuple_Type,
                          &words, &PyByteArray_Type, &lists, &PyDict_Type, &ids, &PyList_Type,
                          &labels)) {
        return NULL;
    }
    const Py_ssize_t n = Py_SIZE(words);
    PyObject *room = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)sizeof(binding) + 16 * n);
    PyObject *self = Py_BuildValue("NOOOOOO", room, names, places, words, lists, ids, labels);
    if (!self) return NULL;
    *(binding *)PyByteArray_AsString(room) =
        (binding){(void *)(uintptr_t)session,
                  (int (*)(void *, const char *))(uintptr_t)predicting,
                  (int (*)(void *, const char *, uint16_t))(uintptr_t)learning,
                  (weigher *)(uintptr_t)weighing,
                  words,
                  PyByteArray_AsString(lists),
                  false,
                  n};
    PyObject **expected = (PyObject **)(((binding *)PyByteArray_AsString(room))->row + n);
    for (Py_ssize_t i = 0; Py_SIZE(names) == n && i < n; i++)
        expected[i] = PyTuple_GetItem(names, i);
    PyObject *calls = Py_BuildValue("NNNN", PyCFunction_NewEx(&shortcuts[0], self, NULL),
                                    PyCFunction_NewEx(&shortcuts[1], self, NULL),
                                    PyCFunction_NewEx(&shortcuts[2], self, NULL),
                                    PyCFunction_NewEx(&shortcuts[3], self, NULL));
    Py_DECREF(self);
    return calls;
}

static PyMethodDef methods[] = {{"bind", bind, METH_VARARGS, NULL}, {NULL, NULL, 0, NULL}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_samples", .m_methods = methods};

#define INTERN(name) (name = PyUnicode_InternFromString(#name))
#define LOOK_UP(owner, name) (name = PyObject_GetAttrString(owner, #name))

PyMODINIT_FUNC PyInit__samples(void) {
    PyObject *numpy = PyImport_ImportModule("numpy"),
             *thread = numpy ? PyImport_ImportModule("_thread") : NULL;
    PyObject *rlock = thread ? PyObject_GetAttrString(thread, "RLock") : NULL;
    const bool ready = rlock && LOOK_UP(rlock, acquire) && LOOK_UP(rlock, release) &&
                       LOOK_UP((PyObject *)&PyDict_Type, fromkeys) && INTERN(dtype) &&
                       INTERN(ndim) && INTERN(tobytes) && INTERN(tolist) &&
                       LOOK_UP(numpy, ndarray) &&
                       (float64 = PyObject_CallMethod(numpy, "dtype", "s", "float64"));
    Py_XDECREF(numpy);
    Py_XDECREF(thread);
    Py_XDECREF(rlock);
    PyObject *module = ready ? PyModule_Create(&definition) : NULL;
#ifdef Py_GIL_DISABLED
    if (module) PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED); /* the model's lock serves */
#endif
    return module;
}
