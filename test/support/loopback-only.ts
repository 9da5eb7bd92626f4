// Preloaded into every test process and its children: a connection beyond loopback is never opened, and the
// process fails even if the code under test swallows the error.
import { Socket } from 'node:net';

export const isLoopback = (host: string) =>
  /^(localhost|127(\.\d+){3}|::1|::ffff:127(\.\d+){3})$/i.test(host);

/** Where `Socket.connect` would go with these arguments; undefined for a pipe. */
export function hostOf(args: unknown[]): string | undefined {
  const [first, second] = args.flat();
  if (typeof first === 'object') {
    const { path, host } = first as { path?: string; host?: string };
    return path ? undefined : host || 'localhost';
  }
  if (Number.isNaN(Number(first))) return undefined;
  return typeof second === 'string' ? second : 'localhost';
}

export function allowOnly(allowed: (host: string) => boolean) {
  const connect = Reflect.get(Socket.prototype, 'connect');
  Socket.prototype.connect = function (this: Socket, ...args: unknown[]) {
    const host = hostOf(args);
    if (host === undefined || allowed(host)) return Reflect.apply(connect, this, args);
    const error = new Error(`Tests stay on loopback, but something tried to connect to ${host}.`);
    process.once('exit', () => {
      console.error(error);
      process.exitCode = 1;
    });
    throw error;
  };
}

allowOnly(isLoopback);
