/** The `tsycl` command. */
import { parseArgs } from 'node:util';
import { UsageError, type Command, type Invocation, type Outcome } from './command';
import { cache } from './commands/cache';
import { compile } from './commands/compile';
import { devices } from './commands/devices';
import { doctor } from './commands/doctor';
import { init } from './commands/init';
import { run } from './commands/run';
import { trace } from './commands/trace';
import { commandHelp, optionsOf, overview } from './help';
import { readManifest } from './manifest';

const COMMANDS = new Map<string, Command>(
  Object.entries({ devices, doctor, init, run, trace, compile, cache }),
);

/** Resolves to the exit status. `root` is the folder of the tsycl package. */
export async function main(args: readonly string[], root: string): Promise<number> {
  // A reader such as `head` may leave early.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const json = own.includes('--json');
  const print = (data: object): void => console.log(JSON.stringify(data, null, 2));
  try {
    const { text, data, status = 0 } = await dispatch(args, root);
    if (json) print(data);
    else if (text) console.log(text);
    return status;
  } catch (error) {
    const { message } = error as Error;
    if (json) print({ error: message });
    else console.error(`tsycl: ${message}`);
    return error instanceof UsageError ? 2 : 1;
  }
}

async function dispatch(args: readonly string[], root: string): Promise<Outcome> {
  const position = args.findIndex((word) => word !== '--json');
  const name = args[position];
  const helping = (help: string): Outcome => ({ text: help, data: { help } });
  const rest = args.toSpliced(position, 1);
  if (name === 'help' && rest.some((word) => COMMANDS.has(word)))
    return dispatch([...rest, '--help'], root);
  if (['--help', '-h', 'help'].includes(name)) return helping(overview(COMMANDS));
  if (name === '--version') {
    const { version = '' } = readManifest(root);
    return { text: version, data: { version } };
  }
  const command = COMMANDS.get(name);
  if (!command) {
    const problem = name === undefined ? 'Name a command.' : `There is no command "${name}".`;
    throw new UsageError(`${problem}\n\n${overview(COMMANDS)}`);
  }
  const invocation = parse(name, command, rest, root);
  return invocation ? command.run(invocation) : helping(commandHelp(name, command));
}

/** Undefined if the words ask for help. */
function parse(
  name: string,
  command: Command,
  args: string[],
  root: string,
): Invocation | undefined {
  const options = Object.entries(optionsOf(command)).map(([option, { value }]) => [
    option,
    { type: value ? 'string' : 'boolean', ...(option === 'help' && { short: 'h' }) },
  ]);
  const refusal = (problem: string): UsageError =>
    new UsageError(`${problem}\n\n${commandHelp(name, command)}`);
  let parsed;
  try {
    parsed = parseArgs({ args, options: Object.fromEntries(options), allowPositionals: true });
  } catch (error) {
    // The rest of Node's text is about operands that start with a dash.
    throw refusal((error as Error).message.replace(/ To specify a positional .*/, ''));
  }
  const given = Object.entries(parsed.values);
  const switches = new Set(given.flatMap(([option, value]) => (value === true ? option : [])));
  if (switches.has('help')) return undefined;
  const empty = given.find(([, value]) => String(value).trim() === '');
  if (empty) throw refusal(`--${empty[0]} needs a value.`);
  const [least, most] = command.arity ?? [0, 0];
  const operands = parsed.positionals;
  if (operands.length < least) throw refusal(`${name} needs ${command.operands!.split(' ')[0]}.`);
  if (operands.length > most) throw refusal(`${name} does not take "${operands[most]}".`);
  return { operands, switches, values: parsed.values as Invocation['values'], root };
}
