using Kiln.Heap;
using Kiln.Launching;

namespace Kiln.Diagnostics;

/// <summary>What a launch would find: its kernel, and the objects at the plan's paths. Nothing runs.</summary>
/// <param name="Kernel">Knows every class that the launch reaches.</param>
/// <param name="Objects">One for each node of the plan.</param>
/// <param name="ImageBytes">The size of the copy of the other objects.</param>
internal sealed record Rehearsal(Kernel Kernel, object?[] Objects, long ImageBytes)
{
    public static unsafe Rehearsal Of(Device device, in Extent extent, Delegate body)
    {
        Variants variants = Variants.Of(body.Method);
        var search = new KernelSearch(variants, device, extent);
        for (Kernel kernel = search.StartAfresh(); ;)
        {
            Plan plan = kernel.Plan;
            var objects = new object?[plan.NodeCount];
            plan.FindObjects(body.Target, objects);
            HashSet<object>? unknown;
            long imageBytes = 0;
            fixed (ulong* arguments = new ulong[plan.SlotCount])
            {
                unknown = plan.ReadArguments(objects, arguments);
                Workspace? workspace = plan.HasHeap ? WorkspacePool.Rent(device.Handle, plan.Heap) : null;
                try
                {
                    workspace?.Fill(kernel, objects, arguments, ref unknown);
                    imageBytes = workspace?.ImageEnd ?? 0;
                }
                finally
                {
                    if (workspace != null)
                        WorkspacePool.Return(workspace);
                }
            }
            kernel.NoteUse();
            if (unknown == null)
                return new Rehearsal(kernel, objects, imageBytes);
            kernel = search.After(kernel, new Miss(unknown, IsOnPath: false));
        }
    }
}
