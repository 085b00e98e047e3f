import type { Command, Option } from './command';
import { table } from './format';

export function optionsOf(command: Command): Record<string, Option> {
  return {
    ...command.options,
    json: { help: 'Print the result, or the error, as JSON' },
    help: { help: 'Print this' },
  };
}

export function overview(commands: ReadonlyMap<string, Command>): string {
  return [
    'Usage: tsycl COMMAND [OPTIONS]',
    '',
    table([...commands].map(([name, { summary }]) => ['', name, summary])),
    '',
    'Each command takes --help and --json. tsycl --version prints the version.',
    'The status is 0 for success, 1 for a failure, and 2 for a wrong command line.',
  ].join('\n');
}

export function commandHelp(name: string, command: Command): string {
  const options = Object.entries(optionsOf(command)).map(([option, { value = '', help }]) => [
    '',
    `--${option} ${value}`,
    help,
  ]);
  const usage = `Usage: tsycl ${name} [OPTIONS] ${command.operands ?? ''}`.trimEnd();
  return [usage, '', `${command.summary}.`, '', table(options)].join('\n');
}
