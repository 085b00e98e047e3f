#!/usr/bin/env node
const { resolve } = require('node:path');
const { main } = require('@tsycl/cli');

main(process.argv.slice(2), resolve(__dirname, '..')).then((status) => (process.exitCode = status));
