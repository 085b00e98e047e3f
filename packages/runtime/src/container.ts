// The build puts inversify's own code in this module's place. scripts/join-inversify.js says why.
export { Container } from 'inversify';
