// An `import` of node:http reads all its exports, and its WebSocket getter loads the whole fetch client.
export const { createServer } = process.getBuiltinModule('node:http');
