// Package crash tests that a data folder gives the same answers through power cuts, full disks and
// new versions of stsql. It has only tests.
package crash
