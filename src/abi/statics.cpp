// Other threads may be compiling or launching while the process exits, so the library's static objects, LLVM's among
// them, are never destroyed. The linker sends their registrations here. Handlers that ask for atexit by name still run.

extern "C" {

int registerHandler(void (*handler)(void*), void* argument, void* library) asm("__real___cxa_atexit");
int skipDestructor(void (*destructor)(void*), void* object, void* library) asm("__wrap___cxa_atexit");
int keepHandler(void (*handler)()) asm("__wrap_atexit");

int skipDestructor(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) {
    return 0;
}

int keepHandler(void (*handler)()) {
    return registerHandler([](void* call) { reinterpret_cast<void (*)()>(call)(); }, reinterpret_cast<void*>(handler),
                           nullptr);
}
}
