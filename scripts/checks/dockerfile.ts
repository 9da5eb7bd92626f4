import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { plainEnv, runTool } from './programs.ts';

/** A stage's file system lies under `root`. This machine's Node stands in for the base image. */
export interface Stage {
  root: string;
  workdir: string;
  env: Record<string, string>;
  user: string;
  entrypoint: string[];
  cmd: string[];
}

const linesOf = (file: string) => readFileSync(file, 'utf8').match(/^[^#\s].*/gm) ?? [];

/** Follows the Dockerfile inside `folder`, and returns its last stage. An unknown instruction is a failure. */
export function repeatStages(folder: string): Stage {
  const context = join(folder, 'context');
  const [everything, ...exceptions] = linesOf('.dockerignore');
  assert.equal(everything, '*', '.dockerignore must exclude everything, then name exceptions.');
  for (const path of exceptions.map((line) => line.slice(1)))
    cpSync(path, join(context, path), { recursive: true });

  let stage: Stage | undefined;
  for (const line of linesOf('Dockerfile')) {
    const [instruction, ...words] = line.split(' ');
    const rest = words.join(' ');
    if (instruction === 'FROM') {
      const from = /^--platform=linux\/amd64 node:24-slim(?: AS (\w+))?$/.exec(rest);
      assert.ok(from, `Not the expected base image: ${line}`);
      const name = from[1] ?? 'image';
      const root = join(folder, name);
      stage = { root, workdir: root, env: {}, user: 'root', entrypoint: [], cmd: [] };
      continue;
    }
    assert.ok(stage, `${line} comes before any FROM.`);
    switch (instruction) {
      case 'WORKDIR':
        stage.workdir = join(stage.root, rest);
        mkdirSync(stage.workdir, { recursive: true });
        break;
      case 'COPY': {
        const from = /^--from=(\w+)/.exec(rest)?.[1];
        copy(from ? join(folder, from) : context, from ? words.slice(1) : words, stage.workdir);
        break;
      }
      case 'RUN':
        runTool('sh', ['-c', rest], { cwd: stage.workdir, env: { ...plainEnv, ...stage.env } });
        break;
      case 'ENV':
        Object.assign(stage.env, Object.fromEntries(words.map((pair) => pair.split('='))));
        break;
      case 'USER':
        stage.user = rest;
        break;
      case 'ENTRYPOINT':
        stage.entrypoint = JSON.parse(rest);
        break;
      case 'CMD':
        stage.cmd = JSON.parse(rest);
        break;
      case 'EXPOSE':
        break;
      default:
        assert.fail(`This check cannot repeat: ${line}`);
    }
  }
  assert.ok(stage);
  return stage;
}

/** As Docker copies: a folder's contents go into the destination, and a file goes into one that ends in a slash. */
function copy(from: string, paths: string[], workdir: string): void {
  const destination = paths.at(-1) ?? '';
  for (const source of paths.slice(0, -1).map((path) => join(from, path))) {
    const name = destination.endsWith('/') && statSync(source).isFile() ? basename(source) : '';
    cpSync(source, join(workdir, destination, name), { recursive: true, verbatimSymlinks: true });
  }
}
