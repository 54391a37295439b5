; RUN: nested-ifs.sh 100 | kiln-opt -passes=glsl | FileCheck %s --implicit-check-not='{{^ {60} *}}'
; RUN: nested-ifs.sh 100 | kiln-opt -passes=glsl | validate-glsl.sh

; A hundred ifs within each other are printed less than 30 deep, and their work stays in order.

; CHECK: = 1000u;
; CHECK: = 1050u;
; CHECK: = 1099u;
; CHECK: = 2099u;
; CHECK: = 2050u;
; CHECK: = 2000u;
