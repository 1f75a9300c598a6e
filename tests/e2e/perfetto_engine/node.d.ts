// What serve.js uses of Node. Not every package of Node comes with its types.
declare module "fs" {
  export function readFileSync(path: string): Uint8Array;
}
declare module "vm" {
  export function runInNewContext(code: string, scope: object): unknown;
}
declare module "crypto" {
  export const webcrypto: Crypto;
}
declare const process: {
  argv: string[];
  stdin: { on(event: "data", listener: (data: Uint8Array) => void): void };
  stdout: { write(data: Uint8Array): boolean };
};
