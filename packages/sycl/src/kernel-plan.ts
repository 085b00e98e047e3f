/** Decides what code a launch runs: a compiled function, or a kernel that is built already. */
import type { AnyFunction, KernelRequest, Precision } from '@tsycl/compiler';
import {
  fitSignature,
  planLaunch,
  planNativeLaunch,
  standInFor,
  type Command,
  type CommandQueue,
  type Plan,
  type Requirement,
} from '@tsycl/runtime';
import { BuiltKernel } from './bundles/built-kernel';
import type { KernelBundle } from './bundles/kernel-bundle';
import { ensure, show } from './checks';
import type { Context } from './context';
import type { Distributor } from './distribution';
import { Kernel } from './kernel';
import type { Constants } from './specialization-constant';

/** What a launch takes from its queue. */
export interface QueueState {
  readonly commands: CommandQueue;
  readonly context: Context;
  readonly precision?: Precision;
  distributor?: Distributor;
}

/** What a command group says of its launch. */
export interface LaunchDescription extends Pick<
  KernelRequest,
  'args' | 'reductions' | 'shape' | 'range' | 'scalarId'
> {
  readonly kernel: AnyFunction | Kernel | BuiltKernel;
  readonly requirements: readonly Requirement[];
  readonly after: readonly Command[];
  readonly bundle?: KernelBundle;
  readonly constants?: Constants;
}

export function planKernel(launch: LaunchDescription, queue: QueueState): Plan {
  const { kernel, bundle } = launch;
  const { device } = queue.commands;
  if (kernel instanceof BuiltKernel) {
    ensure(
      kernel.context === queue.context,
      () => `The kernel ${kernel.name} belongs to another context than the queue.`,
    );
    ensure(
      !launch.constants,
      'A kernel of a bundle has the specialization constants of its bundle, so the command group cannot set any.',
    );
    kernel.checkRunsOn(device);
    const { named } = kernel.implementation;
    if (named) return planFunction(named.kernel, launch, queue, named.constants, true);
    ensure(
      launch.reductions.length === 0,
      () => `The kernel ${kernel.name} has no function, so it takes no reductions.`,
    );
    ensure(
      !queue.distributor,
      () => `The kernel ${kernel.name} has no function, so a distributed queue cannot split it.`,
      'kernel_not_supported',
    );
    return planNativeLaunch(kernel.nativeOn(device), launch, launch.requirements, queue.commands);
  }
  if (!bundle) return planFunction(kernel, launch, queue, launch.constants, false);
  const named = kernel instanceof Kernel ? kernel : undefined;
  const constants = bundle.constantsFor(named);
  ensure(
    constants || !named || !bundle.contents.modules.some((module) => module.find(named.name)),
    () =>
      `The bundle's ${named!.name} was loaded or is foreign, so it has no function. Launch what bundle.getKernel() gives for that name.`,
    'kernel_not_supported',
  );
  ensure(
    constants && bundle.devices.some(({ native }) => native === device),
    () =>
      `The command group's bundle does not have ${named ? `the kernel ${named.name}` : 'this closure'} for ${device.info.name}.`,
    'kernel_not_supported',
  );
  return planFunction(kernel, launch, queue, constants, true);
}

function planFunction(
  kernel: AnyFunction | Kernel,
  launch: LaunchDescription,
  { commands, precision, distributor }: QueueState,
  constants: Constants | undefined,
  fromBundle: boolean,
): Plan {
  const { reductions, shape, range, scalarId, requirements } = launch;
  const named = kernel instanceof Kernel ? kernel : undefined;
  if (named?.localRange && shape.localRange && !range.includes(0)) {
    ensure(
      String(named.localRange) === String(shape.localRange),
      () =>
        `The kernel ${named.name} requires the local range ${show(named.localRange)}, not ${show(shape.localRange)}.`,
      'nd_range',
    );
  }
  const args = named?.signature
    ? fitSignature(named.name, named.signature, launch.args)
    : launch.args;
  const standIn = named && standInFor(commands.device, named.name);
  if (standIn) return planNativeLaunch(standIn, { args, range, shape }, requirements, commands);
  const request: KernelRequest = {
    fn: named?.fn ?? (kernel as AnyFunction),
    name: named?.identity,
    args,
    reductions,
    shape,
    range,
    scalarId,
    constants,
    signature: fromBundle ? named?.signature : undefined,
    precision: named?.options.precision ?? precision,
    boundsChecks: named?.options.boundsChecks ?? true,
    fastMath: named?.options.fastMath,
    asserts: commands.settings.onAssert !== 'off',
  };
  if (distributor) return distributor.launch(request, requirements, launch.after);
  return planLaunch(request, requirements, commands);
}
