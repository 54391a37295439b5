using Xunit.Runner.InProc.SystemConsole;

// Options of xUnit's runner apply, such as -class '*Exception*' or -method '*Wraps'.
return args is [ChildProcess.Switch, .. var request] ? ChildProcess.Serve(request) : await ConsoleRunner.Run(args);
