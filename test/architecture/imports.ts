import { globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path/posix';
import { parse } from 'es-module-lexer';

export interface Import {
  file: string;
  /** A file's path from the project's root, or a package's specifier. */
  target: string;
  local: boolean;
  typeOnly: boolean;
}

const root = new URL('../../', import.meta.url);

export const readProjectFile = (path: string) => readFileSync(new URL(path, root), 'utf8');

const loadsWithoutImport = /(?<![.\w])(?:require|require\.resolve|process\.getBuiltinModule)\('([^']+)'\)/g;

function importsOf(file: string): Import[] {
  const source = readProjectFile(file);
  const imported = parse(source, file)[0].flatMap((found) =>
    found.specifier ? [{ name: found.specifier, typeOnly: 'typeOnly' in found && found.typeOnly }] : [],
  );
  const required = [...source.matchAll(loadsWithoutImport)].map(([, name]) => ({
    name: name!,
    typeOnly: false,
  }));
  return [...imported, ...required].map(({ name, typeOnly }) => {
    const local = name.startsWith('.');
    return { file, target: local ? join(dirname(file), name) : name, local, typeOnly };
  });
}

/** Static, dynamic and type imports alike. */
export const importsIn = (folder: string) =>
  globSync(`${folder}/**/*.{ts,js}`, { cwd: root }).flatMap(importsOf);

export const show = ({ file, target }: Import) => `${file} -> ${target}`;
