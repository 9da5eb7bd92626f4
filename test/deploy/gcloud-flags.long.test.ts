import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { parse } from 'yaml';
import { bootstrapArguments, emptyCloud, printedVariables } from './cloud.ts';
import { helpFor, needsGcloud } from './gcloud-help.ts';

const verb = /^(create|update|describe|list|add|access|set|enable|disable|get|deploy|configure|login)\b/;

/** Every gcloud call of a first and a second bootstrap, of a deploy, and of the deployment guide. */
function allCalls(): string[][] {
  using cloud = emptyCloud();
  const bootstrap = () => {
    const run = cloud.script('gcp-bootstrap.sh', bootstrapArguments);
    const piped = Object.keys(parse(cloud.read('state/scheduler-jobs/onenote-mcp-sync.resource')));
    return {
      ...run,
      calls: run.calls.map((call) => (call.includes('--flags-file=-') ? [...call, ...piped] : call)),
    };
  };
  const [first, second] = [bootstrap(), bootstrap()];
  const steps = ['Push', 'Deploy'].map((name) => cloud.step(name, printedVariables(first.stdout)));
  const guide = readFileSync(new URL('../../docs/deploying.md', import.meta.url), 'utf8');
  const documented = guide.match(/(?<=^ *|\| )gcloud .*/gm)!.map((line) => line.split(' '));
  return [...[first, second, ...steps].flatMap(({ calls }) => calls), ...documented].filter(
    ([program]) => program === 'gcloud',
  );
}

/** The words up to the verb, and Scheduler's kind of target after it. */
function commandOf(call: string[]): string {
  const verbAt = call.findIndex((word, index) => verb.test(word) || call[index - 1] === 'jobs');
  return call.slice(1, verbAt + (call[verbAt + 1] === 'http' ? 2 : 1)).join(' ');
}

/** The flags that a help page defines, each with whether it takes a value. */
function flagsIn(help: string): Map<string, boolean> {
  const definitions = [...help.matchAll(/(?<=(?:\n|FLAGS)\n +)--.*/g)].flatMap(([line]) => line.split(', '));
  return new Map(definitions.map((flag) => [flag.replace(/\[no-\]|\[?=.*/g, ''), flag.includes('=')]));
}

test(
  "each gcloud command and flag is in the installed gcloud's help",
  { ...needsGcloud, concurrency: 2 },
  async (t) => {
    const everywhere = flagsIn(await helpFor([]));
    const commands = Map.groupBy(allCalls(), commandOf);

    const checks = [...commands].map(([command, calls]) =>
      t.test(command, async () => {
        const help = await helpFor(command.split(' '));
        assert.match(
          help.replace(/\s+/g, ' '),
          new RegExp(`^NAME gcloud ${command} - .* SYNOPSIS gcloud ${command} (?!GROUP|COMMAND)`),
        );
        const defined = new Map([...everywhere, ...flagsIn(help)]);
        for (const word of calls.flat().filter((candidate) => candidate.startsWith('--'))) {
          const [name = '', value] = word.split('=');
          const takesValue = defined.get(name) ?? defined.get(name.replace('--no-', '--'));
          assert.notEqual(takesValue, undefined, `${name} is not a flag of gcloud ${command}`);
          assert.ok(takesValue || value === undefined, `${name} takes no value`);
        }
      }),
    );
    await Promise.all(checks);
  },
);
